// The internal operator of each kind of matrix.
#include "support/events.hpp"
#include "support/finishing.hpp"

namespace test {
namespace {

using nonzero::detail::as_map;

/// With a few entries outside any block or diagonal.
Model mesh_like(int block, bool symmetric) {
  Model model = grid_model({.edge = 19, .block = block});
  for (int i = 7; i < model.rows - 100; i += 131)
    model.entries.insert(model.entries.end(), {{i, i + 97, 1}, {i + 97, i, symmetric ? 1 : 2}});
  return merged(model);
}

TEST(LinearMap, OfAFormatFinishesThroughTheAdapter) {
  const Model model = mesh_like(1, false);
  expect_right_finishes(*as_map<double, Device>(to_matrix(model)), model);
  expect_right_finishes(*as_map<double, Device>(to_matrix<float>(model)), model);
}

template <class Value, class Space>
void expect_right_tuned_map(const std::string& choice) {
  SCOPED_TRACE(choice);
  const int block = choice.find("block=3") != std::string::npos ? 3 : 1;
  for (const Model& model :
       {mesh_like(block, choice.starts_with("v1:half")), grid_model({.edge = 19, .block = block})}) {
    const auto map = as_map<double, Space>(nonzero::tune(to_matrix<Value, Space>(model), {.choice = choice}));
    expect_right_finishes(*map, model);
    EXPECT_EQ(to_model(map->entries(Space())->local), model);
  }
}

template <class Value>
void expect_right_tuned_maps() {
  for (const char* choice : {"v1:crs", "v1:crs-portable", "v1:slices", "v1:slices,block=3,reordered", "v1:diagonals",
                             "v1:half-diagonals", "v1:half-diagonals,block=3", "v1:half-tiles,reordered",
                             "v1:half-blocks,block=3", "v1:half-runs", "v1:half-runs,block=3,reordered"})
    expect_right_tuned_map<Value, Device>(choice);
  for (const char* choice : {"v1:rows,block=3", "v1:half-rows", "v1:half-rows,block=3,reordered"})
    expect_right_tuned_map<Value, Host>(choice);
}

TEST(LinearMap, OfEachLayoutHasTheWholeContract) { expect_right_tuned_maps<double>(); }

TEST(LinearMap, OfEachLayoutTakesWiderVectors) {
  if constexpr (nonzero::detail::is_compiled<float>) {
    expect_right_tuned_maps<std::conditional_t<nonzero::detail::is_compiled<float>, float, double>>();
  } else {
    GTEST_SKIP() << "float is not compiled";
  }
}

TEST(LinearMap, SmoothsInOneKernel) {
  const auto T = nonzero::tune(nonzero::gallery::laplace2d<double>(40), {.choice = "v1:half-diagonals"});
  const Vector x("x", T.rows()), y("y", T.rows()), b("b", T.rows());
  const Events events;
  (*as_map<double, Device>(T))(Device(), x.data(), y.data(),
                               {.alpha = -1, .beta = 2, .b = {b.data(), T.rows()}, .d = b.data(), .gamma = 1});
  EXPECT_EQ(events.names, std::vector<std::string>{"Nonzero::tuned::diagonals"});
}

TEST(LinearMap, GivesItselfInItsOwnNumbering) {
  const Model model = grid_model({.edge = 9, .block = 2, .shuffled = true});
  const auto map =
      as_map<double, Host>(nonzero::tune(to_matrix<double, Host>(model), {.choice = "v1:rows,block=2,reordered"}));
  const Numbers x = random_numbers(model.rows, 1, false), expected = reference_product(model, x);
  std::vector<double> own_x(model.rows), own_y(model.rows);
  for (int i = 0; i < model.rows; ++i) own_x[i] = x[map->numbering()(i)].real();
  ASSERT_NE(&map->native(), map.get());
  map->native()(Host(), own_x.data(), own_y.data());
  for (int i = 0; i < model.rows; ++i) ASSERT_EQ(own_y[i], expected[map->numbering()(i)]);
}

TEST(LinearMap, InItsOwnNumberingTakesATransposeOnlyIfItIsSymmetric) {
  const auto tuned = [](const Model& model, const char* choice) {
    return as_map<double, Host>(nonzero::tune(to_matrix<double, Host>(model), {.choice = choice}));
  };
  expect_no_transpose(tuned(mesh_like(1, false), "v1:rows,reordered")->native());

  const Model model = mesh_like(1, true);
  const auto map = tuned(model, "v1:half-rows,reordered");
  Model renumbered = model;
  const auto own_row = map->numbering().inverse();
  for (Entry& e : renumbered.entries) e = {int(own_row(e.row)), int(own_row(e.column)), e.value};
  expect_right_finishes(map->native(), renumbered);
}

TEST(LinearMap, OfEachPreconditionerFinishesColumnsWithGaps) {
  const Model model = definite_model({.edge = 30});
  const int n = model.rows;
  const Numbers x = random_numbers(2 * n, 1, false);
  const Vector from = to_scalars<double>(x);
  for (const std::string& name : preconditioners()) {
    SCOPED_TRACE(name);
    const auto M = nonzero::make_preconditioner(name, to_matrix(model));
    const auto map = as_map<double, Device>(M);
    Numbers expected(2 * n), dots(2);
    for (int k = 0; k < 2; ++k) {
      Numbers column(n);
      for (int i = 0; i < n; ++i) column[i] = x[2 * i + k];
      const Numbers plain = applied(M, column);
      for (int i = 0; i < n; ++i) {
        expected[2 * i + k] = 2.0 * (plain[i] - column[i]) - 0.5 + 0.25 * column[i];
        dots[k] += column[i] * expected[2 * i + k];
      }
    }
    const auto pitch = nonzero::detail::most_partial_sums(Device(), n);
    const Vector y = to_scalars<double>(Numbers(2 * n, 1)), sums("sums", 2 * pitch);
    const auto given = columns_in<const double>(from.data(), n, 2, true);
    const auto partial = map->apply(Device(), nonzero::Op::none, given,
                                    {.alpha = 2, .beta = -0.5, .b = given, .gamma = 0.25, .dots = sums.data()},
                                    columns_in(y.data(), n, 2, true));
    EXPECT_TRUE(near(to_numbers(y), expected));
    const Numbers found = to_numbers(sums);
    for (int k = 0; k < 2; ++k)
      EXPECT_TRUE(near({std::accumulate(&found[k * pitch], &found[k * pitch] + partial, Number())}, {dots[k]}, 1e-8));
  }
}

}  // namespace
}  // namespace test

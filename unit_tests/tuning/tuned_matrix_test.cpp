
#include <nonzero/gallery/gallery.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>

#include "support/events.hpp"
#include "support/expect.hpp"
#include "support/views.hpp"
#include "tuning/product.hpp"

namespace test {
namespace {

using nonzero::tune;

TEST(Tune, KeepsItsOwnCopy) {
  for (const char* choice : {"v1:crs", "v1:slices"}) {
    const auto offsets = to_view<int>({0, 2}), columns = to_view<int>({0, 1});
    const auto values = to_view<double>({3, 4});
    const auto T = tune(nonzero::CrsMatrix<double>(1, 2, offsets, columns, values), {.choice = choice});
    Kokkos::deep_copy(offsets, 0);
    Kokkos::deep_copy(columns, 0);
    Kokkos::deep_copy(values, 0.0);
    EXPECT_EQ(product(T, {1, 10}), Numbers{43});
  }
}

TEST(Tune, EveryCopySeesNewValues) {
  for (const char* choice : {"v1:crs", "v1:slices"}) {
    Model model = random_model(3, false);
    const auto T = tune(to_matrix(model), {.choice = choice});
    const std::vector copies(1, T);
    for (Entry& entry : model.entries) entry.value = 1.0 - entry.value;
    T.update_values(to_matrix(model));
    const Numbers x = random_numbers(model.cols, 1, false);
    EXPECT_EQ(product(copies[0], x), reference_product(model, x));
  }
}

TEST(Tune, UpdateValuesRefusesAnotherPatternAndKeepsTheOldValues) {
  const auto T = tune(to_matrix(dense({{1, 2, 0}, {0, 0, 3}})));
  EXPECT_TRUE(refuses([&] { T.update_values(to_matrix(tridiagonal())); }, {"3 x 3", "2 x 3"}));
  EXPECT_TRUE(refuses(
      [&] {
        T.update_values(to_matrix(dense({{5, 0, 0}, {0, 5, 5}})));
      },
      {"another pattern", "row 0"}));
  EXPECT_TRUE(refuses(
      [&] {
        T.update_values(to_matrix(dense({{5, 0, 5}, {0, 0, 5}})));
      },
      {"columns[1] is 2 instead of 1"}));
  EXPECT_TRUE(
      refuses([] { nonzero::TunedMatrix<double>().update_values(to_matrix(tridiagonal())); }, {"default-constructed"}));
  EXPECT_EQ(product(T, {1, 1, 1}), Numbers({3, 3}));
}

TEST(Tune, ReplaysItsChoiceAndReportsIt) {
  const auto A = nonzero::gallery::poisson3d<double>(20);
  const auto T = tune(A);
  EXPECT_TRUE(contains(T.report(), {"crs", "slices", T.choice()}));
  EXPECT_EQ(tune(A, {.choice = T.choice()}).choice(), T.choice());
  EXPECT_TRUE(refuses([&] { tune(A, {.choice = "v1:origami"}); }, {"tune", "v1:origami"}));
}

TEST(Tune, NamesAChoiceThatDoesNotFit) {
  const auto R = to_matrix(dense({{1, 0, 2}, {0, 3, 4}})), U = to_matrix(dense({{1, 2}, {3, 4}}));
  EXPECT_TRUE(refuses([&] { tune(R, {.choice = "v2:slices"}); }, {"v2:slices", "version"}));
  EXPECT_TRUE(refuses([&] { tune(R, {.choice = "v1:slices,block=7"}); }, {"block=2 to 6"}));
  EXPECT_TRUE(refuses([&] { tune(R, {.choice = "v1:slices,block=2"}); }, {"does not fit", "2 x 3"}));
  EXPECT_TRUE(refuses([&] { tune(R, {.choice = "v1:slices,reordered"}); }, {"square"}));
  EXPECT_TRUE(refuses([&] { tune(U, {.choice = "v1:half-diagonals"}); }, {"symmetric"}));
  EXPECT_EQ(tune(U, {.choice = "v1:slices\n"}).choice(), "v1:slices");
}

template <class Matrix>
std::string by_rule(const Matrix& A) {
  return tune(A, {.reproducible = true}).choice();
}

double bytes_an_entry(const Model& model, const std::string& choice) {
  return static_cast<double>(state_of(tune(to_matrix(model), {.choice = choice}))->bytes_moved()) /
         static_cast<double>(model.entries.size());
}

TEST(Tune, EachLayoutMovesTheBytesThatItPromises) {
  EXPECT_LT(bytes_an_entry(grid_model({.edge = 256}), "v1:slices"), 8.4);
  EXPECT_LT(bytes_an_entry(grid_model({.edge = 256}), "v1:diagonals"), 8.1);
  EXPECT_LT(bytes_an_entry(grid_model({.edge = 256}), "v1:half-diagonals"), 4.6);
  EXPECT_LT(bytes_an_entry(grid_model({.edge = 64, .thinned = true}), "v1:slices"), 10.7);
  EXPECT_LT(bytes_an_entry(grid_model({.edge = 64, .shuffled = true}), "v1:slices"), 11.3);
  EXPECT_LT(bytes_an_entry(grid_model({.edge = 32}), "v1:half-tiles"), 7.7);
  EXPECT_LT(bytes_an_entry(grid_model({.edge = 32, .block = 3, .shuffled = true}), "v1:half-blocks,block=3"), 5.5);
}

TEST(Tune, FindsSymmetryAndBlocksEvenWhereFixedRowsBreakSome) {
  EXPECT_EQ(by_rule(nonzero::gallery::poisson3d<double>(24)), "v1:half-diagonals");
  for (int block = 2; block <= 6; ++block) {
    Model model = grid_model({.edge = 24, .block = block});
    EXPECT_TRUE(contains(by_rule(to_matrix(model)), {"half-", "block=" + std::to_string(block)}));
    std::erase_if(model.entries, [](const Entry& e) { return e.row % 101 == 0 && e.column != e.row; });
    const std::string choice = by_rule(to_matrix(model));
    EXPECT_TRUE(choice.ends_with("block=" + std::to_string(block)) && !contains(choice, {"half-"})) << choice;
  }
}

TEST(Tune, ReordersOnlyABadNumbering) {
  const Model shuffled = grid_model({.edge = 260, .shuffled = true});
  const auto T = tune(to_matrix(shuffled), {.reproducible = true});
  EXPECT_TRUE(contains(T.choice(), {"reordered"})) << T.report();
  const Numbers x = random_numbers(shuffled.cols, 1, false);
  EXPECT_EQ(product(T, x), reference_product(shuffled, x));
  EXPECT_TRUE(
      contains(tune(to_matrix(shuffled), {.expected_products = 300}).report(), {"reordering could not pay back"}));
  EXPECT_FALSE(contains(tune(nonzero::gallery::laplace2d<double>(260)).report(), {"reorder"}));
}

TEST(Tune, UpdateValuesStaysRightWhenSymmetryIsLost) {
  Model model = grid_model({.edge = 20});
  const auto T = tune(to_matrix(model), {.choice = "v1:half-diagonals"});
  const std::vector copies(1, T);
  model.entries[777].value += 1;
  model.entries[778].value += 1;
  T.update_values(to_matrix(model));
  const Numbers x = random_numbers(model.cols, 1, false);
  EXPECT_EQ(product(copies[0], x), reference_product(model, x));
  EXPECT_TRUE(contains(copies[0].report(), {"no longer symmetric"}));
}

TEST(Tune, SkipsWhatCannotPayBack) {
  const auto A = nonzero::gallery::poisson3d<double>(12);
  const auto T = tune(A, {.expected_products = 10});
  EXPECT_EQ(T.choice(), "v1:crs");
  EXPECT_TRUE(contains(T.report(), {"could not pay back in 10 products"}));
  EXPECT_TRUE(refuses([&] { tune(A, {.expected_products = -1}); }, {"expected_products"}));
}

TEST(Tune, KeepsToItsMemoryCap) {
  const auto A = nonzero::gallery::poisson3d<double>(24);
  const std::int64_t cap = std::int64_t{14} * A.nnz();
  const Events events;
  const auto T = tune(A, {.max_bytes = cap, .reproducible = true});
  EXPECT_LE(events.bytes, cap);
  EXPECT_TRUE(contains(T.report(), {"more than max_bytes"}));
  EXPECT_TRUE(refuses([&] { tune(A, {.max_bytes = 1000}); }, {"max_bytes is 1000", "plain copy"}));
  EXPECT_TRUE(refuses([&] { tune(A, {.choice = "v1:slices", .max_bytes = cap}); }, {"max_bytes"}));
}

TEST(Tune, HoldsNoMoreThanCrsBesideItsMapAndPeaksBelowThreeTimes) {
  for (const GridKind& kind :
       {GridKind{.edge = 100}, {.edge = 50, .block = 3, .thinned = true}, {.edge = 260, .shuffled = true}}) {
    const auto A = to_matrix(grid_model(kind));
    const std::int64_t crs = std::int64_t{12} * A.nnz() + 4 * A.rows(), map = std::int64_t{8} * (A.nnz() + A.rows());
    const Events events;
    const auto T = tune(A);
    const std::int64_t vectors = T.choice().ends_with("reordered") ? std::int64_t{16} * A.rows() : 0;
    EXPECT_LE(events.bytes - map - vectors, crs + 4096) << T.report();
    EXPECT_LE(events.peak_bytes, (kind.shuffled ? 3.5 : 3) * crs) << T.report();
  }
}

}  // namespace
}  // namespace test

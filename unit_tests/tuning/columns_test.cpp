// Products with several columns, and transposed ones, which a second copy of a tuned matrix may serve.
#include <nonzero/gallery/gallery.hpp>

#include "layouts/cpu/kernels.hpp"
#include "support/events.hpp"
#include "support/expect.hpp"
#include "tuning/product.hpp"

namespace test {
namespace {

using nonzero::Op;
using nonzero::tune;
using Strided = Kokkos::View<double**, Kokkos::LayoutStride, Device>;

struct Steps {
  std::size_t start, row, column;  // `column` is in units of the whole length if `row` is 1
};
/// As LayoutLeft; and as LayoutRight that is packed, starts at an odd element, or has gaps.
std::vector<Steps> ways_to_lie(std::size_t count) {
  return {{0, 1, 1}, {0, count, 1}, {1, count + 2, 1}, {0, 2 * count + 2, 2}};
}

/// Columns in one array, with numbers in the gaps too.
struct Block {
  Block(std::size_t length, std::size_t count, const Steps& steps, unsigned seed)
      : start(steps.start),
        layout(length, steps.row, count, steps.row == 1 ? length : steps.column),
        numbers(random_numbers(start + length * (2 * count + 2), seed, false)),
        memory(to_scalars<double>(numbers)) {}

  Strided view() const { return Strided(memory.data() + start, layout); }
  Number& at(std::size_t i, std::size_t k) { return numbers[start + i * layout.stride[0] + k * layout.stride[1]]; }
  Numbers column(std::size_t k) {
    Numbers result(layout.dimension[0]);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = at(i, k);
    return result;
  }

  std::size_t start;
  Kokkos::LayoutStride layout;
  Numbers numbers;
  Kokkos::View<double*, Device> memory;
};

template <class Matrix>
void expect_right_columns(const Matrix& A, const Model& model, std::size_t count, const Steps& steps, Op op) {
  const Model applied = op == Op::none ? model : transposed(model, false);
  Block x(applied.cols, count, steps, 1), y(applied.rows, count, steps, 2);
  nonzero::multiply(0.5, A, x.view(), -2.0, y.view(), op);
  for (std::size_t k = 0; k < count; ++k) {
    const Numbers expected = reference_product(0.5, applied, x.column(k), -2, y.column(k));
    for (std::size_t i = 0; i < expected.size(); ++i) y.at(i, k) = expected[i];
  }
  EXPECT_TRUE(to_numbers(y.memory) == y.numbers)
      << count << " columns, " << steps.row << " from row to row" << (op == Op::none ? "" : ", transposed");
}

template <class Matrix>
void expect_right_columns(const Matrix& A, const Model& model) {
  for (const std::size_t count : {2, 5, 8, 19}) {
    for (const Steps& steps : ways_to_lie(count))
      expect_right_columns(A, model, count, steps, steps.start == 0 ? Op::none : Op::transpose);
  }
}

/// With `before` and `after` rows, and as many columns, that each couple to every `every`-th row of the grid.
Model with_multipliers(const Model& grid, int before, int after, int every) {
  Model model{before + grid.rows + after, before + grid.rows + after};
  for (const Entry& e : grid.entries) model.entries.push_back({before + e.row, before + e.column, e.value});
  for (int k = 0; k < before + after; ++k) {
    const int row = k < before ? k : grid.rows + k;
    for (int j = before + k; j < before + grid.rows; j += every)
      model.entries.insert(model.entries.end(), {{row, j, 0.5}, {j, row, 0.5}});
  }
  return merged(model);
}

TEST(Columns, OfACrsMatrixMayHaveAnyCountLayoutAndStride) {
  const Model with_long_rows = with_multipliers(grid_model({.edge = 48}), 1, 1, 1);
  for (const Model& model : {random_model(2, false), random_model(5, false), with_long_rows})
    expect_right_columns(to_matrix(model), model);
}

class TunedColumns : public testing::TestWithParam<std::string> {
  void TearDown() override { use_instruction_set(nonzero::detail::best_instruction_set()); }
};

TEST_P(TunedColumns, MayHaveAnyCountLayoutAndStrideAndFollowNewValues) {
  const std::string& choice = GetParam();
  if (choice.find("rows") != std::string::npos && !std::is_same_v<Device, Host>) GTEST_SKIP() << "it is for CPUs";
  if (choice.starts_with("v1:slices,")) use_instruction_set(nonzero::detail::InstructionSet::none);
  const int block = choice.find("block=3") == std::string::npos ? 1 : 3;
  Model model = with_multipliers(grid_model({.edge = 24 / block, .block = block, .thinned = true}), block - 1, 2, 2);
  if (!choice.starts_with("v1:half")) model.entries[40].value += 1;
  const auto T = tune(to_matrix(model), {.choice = choice});
  expect_right_columns(T, model);

  for (Entry& e : model.entries) e.value = 1.0 - e.value;
  T.update_values(to_matrix(model));
  for (const Op op : {Op::none, Op::transpose}) expect_right_columns(T, model, 3, {0, 3, 1}, op);
  using Narrowest = std::conditional_t<nonzero::detail::is_compiled<float>, float, double>;
  expect_right_columns(tune(to_matrix<Narrowest>(model), {.choice = choice}), model, 6, {0, 6, 1}, Op::none);
}

INSTANTIATE_TEST_SUITE_P(Tune, TunedColumns,
                         testing::Values("v1:crs", "v1:slices", "v1:slices,reordered", "v1:slices,block=3",
                                         "v1:diagonals", "v1:rows,block=3", "v1:half-rows", "v1:half-rows,block=3",
                                         "v1:half-blocks,block=3,reordered", "v1:half-tiles", "v1:half-runs"),
                         [](const auto& choice) {
                           std::string name = choice.param.substr(3);
                           std::replace_if(
                               name.begin(), name.end(), [](char c) { return std::isalnum(c) == 0; }, '_');
                           return name;
                         });

/// The kernels and regions of a repeated product, which must neither allocate nor wait.
template <class Matrix>
std::size_t launches(const Matrix& A, std::size_t count, Op op = Op::none) {
  const Block x(A.cols(), count, {0, 1, 1}, 1), y(A.rows(), count, {0, 1, 1}, 2);
  nonzero::multiply(A, x.view(), y.view(), op);
  const Events events;
  nonzero::multiply(A, x.view(), y.view(), op);
  EXPECT_EQ(events.allocations + events.waits, 0);
  return events.names.size();
}

TEST(Columns, TakeOnePassHoweverManyTheyAre) {
  const auto A = to_matrix(grid_model({.edge = 20, .thinned = true}));
  EXPECT_EQ(launches(A, 16), launches(A, 2));
  for (const char* choice : {"v1:slices", "v1:half-diagonals", "v1:half-runs,reordered"}) {
    const auto T = tune(A, {.choice = choice});
    EXPECT_EQ(launches(T, 16), launches(T, 2)) << choice;
  }
}

TEST(Tune, ATransposedProductOfAHalfLayoutIsThePlainOne) {
  const auto T = tune(to_matrix(grid_model({.edge = 20})), {.choice = "v1:half-diagonals"});
  const auto x = to_scalars<double>(Numbers(400, 1)), y = to_scalars<double>(Numbers(400));
  const auto names = [&](Op op) {
    const Events events;
    nonzero::multiply(T, x, y, op);
    return events.names;
  };
  EXPECT_EQ(names(Op::transpose), names(Op::none));
}

TEST(Tune, ATransposedProductStaysRightWhenOnlyTheRemainderLosesSymmetry) {
  Model model = with_multipliers(grid_model({.edge = 20}), 0, 1, 7);
  const auto T = tune(to_matrix(model), {.choice = "v1:half-diagonals"});
  model.entries.back().value += 1;
  T.update_values(to_matrix(model));
  expect_right_columns(T, model, 1, {0, 1, 1}, Op::transpose);
}

TEST(Tune, MakesNoSecondCopyBeyondItsMemoryCap) {
  Model model = grid_model({.edge = 40});
  model.entries[1].value += 1;
  const auto copies_filled = [&](std::int64_t cap) {
    const auto A = to_matrix(model);
    const Events events;
    const auto T = tune(A, {.choice = "v1:diagonals", .max_bytes = cap});
    for (const Op op : {Op::none, Op::transpose}) expect_right_columns(T, model, 4, {0, 4, 1}, op);
    return events.count("Nonzero::tuned::set_values");
  };
  EXPECT_LT(copies_filled(static_cast<std::int64_t>(20 * model.entries.size())), copies_filled(0));
}

TEST(Tune, ReportsASecondCopyOrWhyThereIsNone) {
  Model model = grid_model({.edge = 40});
  model.entries[1].value += 1;
  const auto report_after_transpose = [&](std::int64_t bytes_an_entry, std::int64_t products) {
    const auto T = tune(to_matrix(model), {.choice = "v1:diagonals",
                                           .expected_products = products,
                                           .max_bytes = bytes_an_entry * std::ssize(model.entries)});
    EXPECT_FALSE(contains(T.report(), {"second copy"}));
    expect_right_columns(T, model, 1, {0, 1, 1}, Op::transpose);
    return T.report();
  };
  const char* const none = "no second copy for transposed products";
  EXPECT_TRUE(contains(report_after_transpose(0, 0), {"a second copy for transposed products: v1:"}));
  EXPECT_TRUE(contains(report_after_transpose(0, 5), {none, "could not pay back in 5 products"}));
  EXPECT_TRUE(contains(report_after_transpose(20, 0), {none, "max_bytes leaves no room"}));
  // There is some room, so the copy is tried, and its error is the cause.
  EXPECT_TRUE(contains(report_after_transpose(28, 0), {none, "nonzero::tune: ", "bytes, and max_bytes is"}));
}

TEST(Tune, FindsBlocksAndReordersBesideAFewMultipliers) {
  const Model grid = grid_model({.edge = 150, .block = 3, .shuffled = true});
  for (const auto& [before, after] : {std::pair(0, 4), {2, 0}}) {
    const Model model = with_multipliers(grid, before, after, 5);
    const auto T = tune(to_matrix(model), {.reproducible = true});
    EXPECT_TRUE(contains(T.choice(), {"block=3", "reordered"})) << T.report();
    const Numbers x = random_numbers(model.cols, 1, false);
    EXPECT_TRUE(product(T, x) == reference_product(model, x));
  }
}

}  // namespace
}  // namespace test

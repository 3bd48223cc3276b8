// The maps that the driver puts around an operator or a preconditioner heed their arguments, or refuse them.
#include "solvers/solve_maps.hpp"

#include "support/finishing.hpp"

namespace test {
namespace {

using namespace nonzero::detail;

/// Applies a map of 3 rows to the first `count` of two columns that lie side by side, and checks y with its gaps.
void expect_columns(const LinearMap<double, Device>& map, int count, Numbers expected) {
  const Vector x = to_scalars<double>({1, 2, 4, 8, 16, 32}), y = to_scalars<double>(Numbers(6, 7));
  map.apply(Device(), nonzero::Op::none, {x.data(), 3, count, 2, 1}, {}, {y.data(), 3, count, 2, 1});
  for (int i = 0; i < 3 && count == 1; ++i) expected[2 * i + 1] = 7;
  EXPECT_EQ(to_numbers(y), expected);
}

TEST(SolveMaps, TakeColumnsWithGapsAndRefuseATranspose) {
  const auto A = as_map<double, Device>(to_matrix(dense({{1, 1, 0}, {0, 1, 0}, {0, 0, 3}})));
  const Vector weights = to_scalars<double>({2, 4, 0.5}), room("room", 4 * aligned_length(3));
  const auto image = to_view<int>({1, 2, 0}), preimage = to_view<int>({2, 0, 1});
  const DiagonalMap<double, Device> diagonal(3, weights.data());
  const PermutedMap<double, Device> permuted(diagonal, {image.data(), {1, 0, 3}, preimage.data()}, room.data());
  const WeightedRows<double, Device> weighted_rows(*A, weights.data());
  const UnweightedRows<double, Device> unweighted_rows(3, A.get(), weights.data(), room.data());
  for (const int count : {1, 2}) {
    expect_columns(diagonal, count, {2, 4, 16, 32, 8, 16});
    expect_columns(permuted, count, {4, 8, 2, 4, 32, 64});
    expect_columns(weighted_rows, count, {10, 20, 16, 32, 24, 48});
    expect_columns(unweighted_rows, count, {1.5, 3, 1, 2, 96, 192});
  }
  expect_no_transpose(permuted);
  expect_no_transpose(weighted_rows);
  expect_no_transpose(unweighted_rows);
  EXPECT_TRUE(refuses([&] { diagonal(Device(), weights.data(), room.data(), {.alpha = 2}); }, {"more than a product"}));
}

}  // namespace
}  // namespace test

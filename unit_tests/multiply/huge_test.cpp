// Very large matrices. They need up to 18 GB, so they run only if NONZERO_TEST_HUGE is set.
#include <cstdlib>
#include <nonzero/tuning/tuned_matrix.hpp>

#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using namespace nonzero::detail;

constexpr Index rows = (1 << 21) + 5, row_length = 1024;

/// Row i holds i mod 5 in each column.
nonzero::CrsMatrix<float, Device, int, Index> huge_matrix() {
  const auto offsets = allocate<Index, Device>("offsets", rows + 1);
  const auto columns = allocate<int, Device>("columns", rows * row_length);
  const auto values = allocate<float, Device>("values", rows * row_length);
  for_each(
      "offsets", Device(), rows + 1, KOKKOS_LAMBDA(Index i) { offsets(i) = i * row_length; });
  for_each(
      "entries", Device(), rows * row_length, KOKKOS_LAMBDA(Index e) {
        columns(e) = static_cast<int>(e % row_length);
        values(e) = static_cast<float>(e / row_length % 5);
      });
  return {rows, row_length, offsets, columns, values};
}

TEST(Huge, MultipliesWith64BitOffsets) {
  if (std::getenv("NONZERO_TEST_HUGE") == nullptr) GTEST_SKIP() << "set NONZERO_TEST_HUGE to run it; it needs 18 GB";
  const Kokkos::View<float*> y("y", rows);
  nonzero::multiply(huge_matrix(), to_view(std::vector<float>(row_length, 1)), y);
  const auto found = to_list(y);
  for (Index i = 0; i < rows; ++i) ASSERT_EQ(found[i], i % 5 * row_length) << "row " << i;
}

TEST(Huge, TunesOneRowWithMoreEntriesThanAWindowOfSlicesCanCount) {
  if (std::getenv("NONZERO_TEST_HUGE") == nullptr) GTEST_SKIP() << "set NONZERO_TEST_HUGE to run it";
  constexpr int n = 26000001;
  std::vector<int> columns(n);
  std::iota(columns.begin(), columns.end(), 0);
  const auto ones = to_view(std::vector<double>(n, 1)), y = to_view<double>({0});
  const nonzero::CrsMatrix<double> A(1, n, to_view<int>({0, n}), to_view(columns), ones);
  nonzero::multiply(nonzero::tune(A, {.choice = "v1:slices"}), ones, y);
  EXPECT_EQ(to_list(y)[0], n);
}

TEST(Huge, IsRefusedWith32BitOffsets) {
  // The extents are refused before any element is read, so the arrays need not exist.
  const Kokkos::View<int*> offsets("offsets", 2);
  const Kokkos::View<float*> one("one", 1);
  const Kokkos::View<int*> columns(offsets.data(), rows * row_length);
  const Kokkos::View<float*> values(one.data(), rows * row_length);
  EXPECT_TRUE(refuses([&] { nonzero::CrsMatrix<float>(1, 1, offsets, columns, values); }, {"2147488768", "32-bit"}));
}

}  // namespace
}  // namespace test

#include <nonzero/formats/detail/segments.hpp>
#include <numeric>
#include <random>

#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using Matrix = nonzero::CrsMatrix<double>;
using Ints = std::vector<int>;

Matrix make(int rows, int cols, const Ints& offsets, const Ints& columns, std::size_t values) {
  return {rows, cols, to_view(offsets), to_view(columns), Kokkos::View<double*>("values", values)};
}

TEST(CrsMatrix, SharesItsViewsAndKeepsThemAlive) {
  auto offsets = to_view<int>({0, 1, 2}), columns = to_view<int>({1, 0});
  Kokkos::View<const double*> values = to_view<double>({5, 6});
  const nonzero::CrsMatrix A(2, 3, offsets, columns, values);
  EXPECT_EQ(A.row_offsets().data(), offsets.data());
  EXPECT_EQ(A.columns().data(), columns.data());
  EXPECT_EQ(A.values().data(), values.data());
  offsets = columns = {};
  values = {};
  EXPECT_EQ(to_model(A), dense({{0, 5, 0}, {6, 0, 0}}));
}

TEST(CrsMatrix, WrapsRawMemory) {
  const auto T = to_matrix(tridiagonal());
  const auto t = T.view();
  const Matrix A(3, 3, 7, t.row_offsets, t.columns, t.values);
  EXPECT_EQ(A.values().data(), t.values);
  EXPECT_EQ(to_model(A), tridiagonal());
  EXPECT_TRUE(refuses([&] { Matrix(3, 3, 7, t.row_offsets, nullptr, t.values); }, {"CrsMatrix", "columns is null"}));
}

TEST(CrsMatrix, RefusesRawMemoryOfAnotherSpace) {
  if (nonzero::detail::on_host<Device>) GTEST_SKIP() << "needs a device";
  const auto T = to_matrix(tridiagonal());
  const auto t = T.view();
  EXPECT_TRUE(refuses([&] { nonzero::CrsMatrix<double, Host>(3, 3, 7, t.row_offsets, t.columns, t.values); },
                      {"device memory"}));
}

TEST(CrsMatrix, PacksAStridedView) {
  const auto storage = to_view<double>({5, 0, 6, 0});
  const Kokkos::View<double*, Kokkos::LayoutStride> values(storage.data(), Kokkos::LayoutStride(2, 2));
  EXPECT_EQ(to_model(Matrix(1, 2, to_view<int>({0, 2}), to_view<int>({0, 1}), values)), dense({{5, 6}}));
}

TEST(CrsMatrix, NamesWhatIsWrongWithItsArrays) {
  EXPECT_TRUE(refuses([] { make(-1, 2, {}, {}, 0); }, {"rows is negative (-1)"}));
  EXPECT_TRUE(refuses([] { make(2, 2, {0, 1}, {0}, 1); }, {"row_offsets has 2", "needs 3"}));
  EXPECT_TRUE(refuses([] { make(1, 2, {0, 1}, {0}, 2); }, {"values has 2", "needs 1"}));
  EXPECT_TRUE(refuses([] { make(1, 2, {1, 2}, {1}, 1); }, {"row_offsets[0] is 1", "0-based"}));
  EXPECT_TRUE(refuses([] { make(3, 2, {0, 2, 1, 2}, {0, 1}, 2); }, {"row_offsets[2] is 1", "less than"}));
  EXPECT_TRUE(refuses([] { make(1, 2, {0, 3}, {0, 1}, 2); }, {"row_offsets[1] is 3", "columns holds 2"}));
  EXPECT_TRUE(refuses([] { make(1, 2, {0, 3}, {0, 2, 9}, 3); }, {"columns[1] is 2", "[0, 2)"}));
  EXPECT_TRUE(refuses([] { make(1, 2, {0, 1}, {-1}, 1); }, {"columns[0] is -1"}));
}

TEST(CrsMatrix, UncheckedSkipsOnlyTheScan) {
  const Kokkos::View<double*> values("values", 1);
  EXPECT_EQ(Matrix(nonzero::unchecked, 1, 2, to_view<int>({0, 1}), to_view<int>({7}), values).nnz(), 1);
  EXPECT_TRUE(refuses(
      [&] {
        Matrix(nonzero::unchecked, 2, 2, to_view<int>({0, 1}), to_view<int>({0}), values);
      },
      {"row_offsets"}));
}

void add_column_numbers(const Matrix& A) {
  const auto a = A.view();
  Kokkos::parallel_for(
      A.rows(), KOKKOS_LAMBDA(int i) {
        const auto row = a.row(i);
        for (int k = 0; k < row.size(); ++k) row.value(k) += 10 * row.column(k);
      });
}

TEST(CrsMatrix, KernelsReadAndWriteRowsThroughItsView) {
  const auto T = to_matrix(tridiagonal());
  add_column_numbers(T);
  EXPECT_EQ(to_model(T), dense({{2, 9, 0}, {-1, 12, 19}, {0, 9, 22}}));
}

TEST(CrsMatrix, CopyToMakesAnIndependentCopy) {
  const auto T = to_matrix(tridiagonal());
  const auto host = nonzero::copy_to<Host>(T);
  const auto back = nonzero::copy_to<Device>(host);
  Kokkos::deep_copy(T.values(), 0.0);
  EXPECT_EQ(to_model(host), tridiagonal());
  EXPECT_EQ(to_model(back), tridiagonal());
  EXPECT_EQ(nonzero::copy_to<Host>(Matrix()).rows(), 0);
}

TEST(Segments, TheDevicesMergeSortEqualsStdSort) {
  std::mt19937 random(1);
  Ints offsets = {0}, items;
  for (const int size : {0, 1, 63, 64, 65, 0, 0, 128, 129, 1000, 3}) {
    for (int k = 0; k < size; ++k) items.push_back(static_cast<int>(random() % 300));
    offsets.push_back(static_cast<int>(items.size()));
  }
  const auto sorted = to_view(items);
  nonzero::detail::merge_sort_segments(Device(), to_view(offsets), sorted, to_view(items),
                                       nonzero::detail::Ascending());
  for (std::size_t s = 1; s < offsets.size(); ++s)
    std::sort(items.begin() + offsets[s - 1], items.begin() + offsets[s]);
  EXPECT_EQ(to_list(sorted), items);
}

TEST(Segments, AreSortedOrRepeatWhateverHappensBetweenThem) {
  const auto offsets = to_view(Ints{0, 0, 2, 2, 2, 5, 6, 6});
  const auto is_sorted = [&](const Ints& items) {
    return nonzero::detail::is_strictly_sorted(Device(), offsets, to_view(items));
  };
  const auto repeats = [&](const Ints& items) {
    return nonzero::detail::has_repeats(Device(), offsets, to_view(items));
  };
  EXPECT_TRUE(is_sorted({4, 5, 1, 2, 3, 3}));
  EXPECT_FALSE(is_sorted({1, 2, 3, 5, 4, 6}));
  EXPECT_FALSE(is_sorted({1, 1, 2, 3, 4, 5}));
  EXPECT_FALSE(repeats({2, 1, 1, 3, 2, 2}));
  EXPECT_TRUE(repeats({1, 2, 3, 4, 3, 5}));

  Ints many(300);
  std::iota(many.rbegin(), many.rend(), 0);
  EXPECT_FALSE(nonzero::detail::has_repeats(Device(), to_view(Ints{0, 300}), to_view(many)));
  many.back() = many.front();
  EXPECT_TRUE(nonzero::detail::has_repeats(Device(), to_view(Ints{0, 300}), to_view(many)));
}

}  // namespace
}  // namespace test

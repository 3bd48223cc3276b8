// Wrapping, converting and growing the formats other than CRS. Their products are in multiply/contract_test.cpp.
#include <nonzero/formats/convert.hpp>
#include <nonzero/formats/operations.hpp>
#include <nonzero/multiply/multiply.hpp>

#include "support/events.hpp"
#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {
namespace {

using namespace nonzero;
using Ints = std::vector<int>;
using List = std::vector<double>;

template <class Matrix>
Model model_of(const Matrix& A) {
  return to_model(to_crs(A));
}

template <class Matrix>
List times_123(const Matrix& A) {
  const Kokkos::View<double*> y("y", A.rows());
  multiply(A, to_view<double>({1, 2, 3}), y);
  return to_list(y);
}

Model one_dense_row(int n) {
  Model model{n, n};
  for (int j = 0; j < n; ++j) model.entries.push_back({0, j, 1});
  return model;
}

TEST(Formats, WrapTheUsersArraysAndIgnoreWhatPaddingHolds) {
  const Model R = dense({{1, 0, 2}, {0, 3, 0}});
  const auto columns = to_view<int>({0, -1, -1, 2, 1, -1});
  const auto values = to_view<double>({1, not_a_number, not_a_number, 2, 3, not_a_number});
  const EllMatrix E(2, 3, 2, columns, values);
  const SellpMatrix S(2, 3, 3, to_view<int>({0, 6}), columns, values);
  const auto blocks = to_view<double>({1, 0, 0, 3, 2, not_a_number, 0, not_a_number});
  const BsrMatrix B(2, 3, 2, to_view<int>({0, 2}), to_view<int>({0, 1}), blocks);
  const CooMatrix C(unchecked, 2, 3, to_view<int>({}), to_view<int>({}), to_view<double>({}));
  EXPECT_EQ(E.values().data(), values.data());
  EXPECT_EQ(S.columns().data(), columns.data());
  EXPECT_EQ(B.values().data(), blocks.data());
  EXPECT_EQ(Ints({E.nnz(), S.nnz(), B.nnz()}), Ints({3, 3, 6}));
  EXPECT_EQ(model_of(E), R);
  for (const List& y : {times_123(E), times_123(S), times_123(B), times_123(HybMatrix(E, C))})
    EXPECT_EQ(y, List({7, 6}));
}

TEST(Formats, NameWhatIsWrongWithTheirArrays) {
  const auto two = to_view<int>({0, 3}), offsets = to_view<int>({0, 2});
  const auto values = to_view<double>({1, 2});
  EXPECT_TRUE(refuses([&] { CooMatrix<double>(3, 4, two, two, values); }, {"CooMatrix", "row_indices[1] is 3"}));
  EXPECT_TRUE(refuses([&] { EllMatrix<double>(2, 3, 1, two, values); }, {"EllMatrix", "columns[1] is 3"}));
  EXPECT_TRUE(refuses([&] { EllMatrix<double>(2, 4, 2, two, values); }, {"pitch of at least 2"}));
  EXPECT_TRUE(refuses([&] { SellpMatrix<double>(2, 4, 0, offsets, two, values); }, {"slice_height is 0"}));
  EXPECT_TRUE(
      refuses([&] { SellpMatrix<double>(2, 4, 4, offsets, two, values); }, {"no multiple of the slice height 4"}));
  EXPECT_TRUE(refuses([&] { BsrMatrix<double>(2, 8, 2, offsets, two, values); }, {"needs 4 for each of 2 blocks"}));
  EXPECT_TRUE(refuses([&] { BsrMatrix<double>(1, 3, 1, offsets, two, values); }, {"block_columns[1] is 3"}));
  EXPECT_TRUE(refuses([&] { HybMatrix(EllMatrix<double>(), CooMatrix<double>(1, 2)); }, {"coo is 1 x 2"}));
}

TEST(Convert, RandomMatricesComeBackFromEveryFormatAndFromTheHost) {
  const auto via_host = [](const auto& A) { return model_of(copy_to<Device>(copy_to<Host>(A))); };
  for (unsigned seed = 0; seed < 12; ++seed) {
    const auto A = to_matrix(random_model(seed, false));
    const Model model = to_model(A);
    const int size = 1 + static_cast<int>(seed);
    EXPECT_EQ(via_host(to_coo(A)), merged(model));
    EXPECT_EQ(via_host(to_ell(A, {.max_fill = 1e3})), model);
    EXPECT_EQ(via_host(to_sellp(A, {.slice_height = size, .alignment = 2})), model);
    EXPECT_EQ(merged(via_host(to_hyb(A, {.ell_width = size - 2}))), merged(model));
    EXPECT_EQ(via_host(to_bsr(A, size, {.max_fill = 1e3})), merged(with_full_blocks(model, size)));
  }
}

TEST(Convert, DefaultConstructedMatricesConvertAndCopy) {
  const CrsMatrix<double> A;
  for (const Model& model :
       {model_of(to_coo(A)), model_of(to_ell(A)), model_of(to_sellp(A)), model_of(to_hyb(A)), model_of(to_bsr(A, 2)),
        model_of(copy_to<Device>(HybMatrix<double>())), model_of(copy_to<Device>(BsrMatrix<double>()))}) {
    EXPECT_EQ(model, Model());
  }
}

TEST(Convert, SmallCasesThatOtherLibrariesGotWrong) {
  const auto T = to_matrix(tridiagonal());
  const CooMatrix<double> by_column(3, 3, to_view<int>({0, 1, 0, 1, 2, 1, 2}), to_view<int>({0, 0, 1, 1, 1, 2, 2}),
                                    T.values());
  EXPECT_EQ(times_123(by_column), List({0, 0, 4}));
  EXPECT_EQ(times_123(to_sellp(T, {.slice_height = 1})), List({0, 0, 4}));
  EXPECT_EQ(times_123(to_bsr(T, 1)), List({0, 0, 4}));

  const auto H = to_hyb(T, {.ell_width = 0});
  EXPECT_EQ(Ints({H.rows(), H.cols(), H.nnz(), H.coo().nnz()}), Ints({3, 3, 7, 7}));

  Model stored_zero = tridiagonal();
  stored_zero.entries.insert(stored_zero.entries.begin() + 2, {0, 2, 0});
  EXPECT_EQ(model_of(to_ell(to_matrix(stored_zero))), stored_zero);
}

TEST(Convert, PadsAsAsked) {
  const auto T = to_matrix(tridiagonal());
  EXPECT_EQ(to_list(to_sellp(T, {.slice_height = 2, .alignment = 2}).slice_offsets()), Ints({0, 8, 12}));
  EXPECT_EQ(to_hyb(T).ell().width(), 2);
  EXPECT_TRUE(refuses([&] { to_sellp(T, {.alignment = 0}); }, {"to_sellp", "alignment is 0"}));
  EXPECT_TRUE(refuses([&] { to_bsr(T, -2); }, {"to_bsr", "block_size is -2"}));
}

TEST(Convert, RefusesTooMuchPaddingBeforeAllocatingIt) {
  const auto A = to_matrix(one_dense_row(100000));
  const Events events;
  EXPECT_TRUE(refuses([&] { to_ell(A); }, {"to_ell", "max_fill", "to_hyb"}));
  EXPECT_TRUE(refuses([&] { to_sellp(A); }, {"to_sellp", "to_hyb"}));
  EXPECT_TRUE(refuses([&] { to_hyb(A, {.ell_width = 50}); }, {"automatic"}));
  EXPECT_TRUE(refuses([&] { to_bsr(A, 100); }, {"to_bsr", "CRS"}));
  EXPECT_LT(events.peak_bytes, 12 * A.nnz());
  EXPECT_EQ(to_hyb(A).ell().width(), 0);
}

TEST(Coo, AppendsFromHostAndDeviceAndEveryCopySeesIt) {
  const CooMatrix<double> A(2, 3, 2);
  const std::vector copies(1, A);
  A.append(to_view<int, Host>({0, 1}), to_view<int, Host>({0, 1}), to_view<double, Host>({1, 3}));
  EXPECT_EQ(times_123(copies[0]), List({1, 6}));
  EXPECT_EQ(A.capacity(), 2);
  const auto spaced = to_view<int>({1, 9, 0});
  A.append(Kokkos::View<int*, Kokkos::LayoutStride>(spaced.data(), Kokkos::LayoutStride(2, 2)), to_view<int>({2, 2}),
           to_view<double>({4, 2}));
  EXPECT_EQ(times_123(copies[0]), List({7, 18}));
  A.append(A.row_indices(), A.columns(), A.values());
  EXPECT_EQ(model_of(copies[0]), dense({{2, 0, 4}, {0, 6, 8}}));
}

TEST(Coo, ARefusedBatchChangesNothing) {
  const auto one = to_view<int>({1}), three = to_view<int>({0, 1, 3});
  for (const int capacity : {1, 10}) {
    const CooMatrix<double> A(2, 3, capacity);
    A.append(one, one, to_view<double>({5}));
    EXPECT_TRUE(refuses(
        [&] {
          A.append(to_view<int>({0, 0, 0}), three, to_view<double>({1, 1, 1}));
        },
        {"append", "columns[2] is 3"}));
    EXPECT_TRUE(refuses([&] { A.append(one, three, to_view<double>({1})); }, {"columns has 3"}));
    EXPECT_EQ(A.capacity(), capacity);
    EXPECT_EQ(model_of(A), dense({{0, 0, 0}, {0, 5, 0}}));
  }
}

TEST(Operations, TransposeMergeAndDiagonalEqualTheModels) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const Model model = random_model(seed, true);
    const auto A = to_matrix<Kokkos::complex<float>>(model);
    Numbers expected(std::min(model.rows, model.cols));
    for (const Entry& e : model.entries) {
      if (e.row == e.column) expected[e.row] += e.value;
    }
    EXPECT_EQ(to_model(sorted_and_merged(A)), merged(model));
    EXPECT_EQ(to_model(transpose(A)), merged(transposed(model, false)));
    EXPECT_EQ(to_numbers(diagonal(A)), expected);
  }
  EXPECT_EQ(to_list(diagonal(to_hyb(to_matrix(tridiagonal())))), List({2, 2, 2}));
}

TEST(Operations, AddCombinesMatricesOfOnePatternOnly) {
  const auto M = to_matrix(dense({{1, 0}, {2, 3}})), K = to_matrix(dense({{10, 0}, {20, 30}}));
  add(2, M, 0.5, K, K);
  EXPECT_EQ(to_model(K), dense({{7, 0}, {14, 21}}));
  EXPECT_TRUE(refuses([&] { add(1, M, 1, to_matrix(dense({{0, 1}, {1, 1}})), K); }, {"add", "K has another pattern"}));
  EXPECT_EQ(to_model(K), dense({{7, 0}, {14, 21}}));
}

}  // namespace
}  // namespace test

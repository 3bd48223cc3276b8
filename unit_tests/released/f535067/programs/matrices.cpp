// The formats and their products, mostly on
//   R = | 1 . 2 |    for which R (1, 2, 3) = (7, 18), and R^T (1, 2) = (1, 6, 10).
//       | . 3 4 |
#include <nonzero/core/config.hpp>
#include <nonzero/core/error.hpp>
#include <nonzero/core/vectors.hpp>
#include <nonzero/formats/bsr_matrix.hpp>
#include <nonzero/formats/convert.hpp>
#include <nonzero/formats/coo_matrix.hpp>
#include <nonzero/formats/crs_matrix.hpp>
#include <nonzero/formats/ell_matrix.hpp>
#include <nonzero/formats/hyb_matrix.hpp>
#include <nonzero/formats/matrix_base.hpp>
#include <nonzero/formats/operations.hpp>
#include <nonzero/formats/sellp_matrix.hpp>
#include <nonzero/formats/to_crs.hpp>
#include <nonzero/gallery/gallery.hpp>
#include <nonzero/multiply/multiply.hpp>
#include <nonzero/multiply/product.hpp>

#include "support.hpp"

namespace released {

struct Doubling {
  using scalar_type = double;
  using execution_space = Device;
  int rows() const { return 2; }
  int cols() const { return 2; }
};

}  // namespace released

template <class Exec>
struct nonzero::Multiply<released::Doubling, Exec> {
  template <class Sum, class X, class Y>
  static void apply(const Exec& exec, Sum alpha, const released::Doubling&, const X& x, Sum beta, const Y& y, Op) {
    nonzero::axpby(exec, 2 * alpha, x, beta, y);
  }
};

namespace released {
namespace {

using namespace nonzero;
using Ints = std::vector<int>;

const List dense_r = {1, 0, 2, 0, 3, 4};
Crs make_r() { return matrix_of(2, 3, dense_r); }

template <class Matrix>
testing::AssertionResult is_r(const Matrix& A) {
  if (A.rows() != 2 || A.cols() != 3) return testing::AssertionFailure() << A.rows() << " x " << A.cols();
  return near(product(A, {1, 2, 3}), {7, 18}, 0);
}

TEST(Crs, SharesViewsAndRawMemory) {
  const auto offsets = view_of<int>({0, 2, 4}), columns = view_of<int>({2, 0, 1, 2});
  const Vector values = view_of({2, 1, 3, 4});
  const CrsMatrix A(2, 3, offsets, columns, values);
  const Unchecked tag = unchecked;
  for (const Crs& B : {A, Crs(Device(), 2, 3, offsets, columns, values), Crs(tag, 2, 3, offsets, columns, values),
                       Crs(Device(), unchecked, 2, 3, offsets, columns, values),
                       Crs(2, 3, 4, offsets.data(), columns.data(), values.data()),
                       Crs(Device(), 2, 3, 4, offsets.data(), columns.data(), values.data())}) {
    EXPECT_TRUE(is_r(B));
    EXPECT_EQ(B.nnz(), 4);
    EXPECT_EQ(Crs::row_offsets_type(B.row_offsets()).data(), offsets.data());
    EXPECT_EQ(Crs::columns_type(B.columns()).data(), columns.data());
    EXPECT_EQ(Crs::values_type(B.values()).data(), values.data());
  }
  EXPECT_EQ(Crs().rows(), 0);
  EXPECT_THROW(Crs(2, 2, offsets, columns, values), Error);
  EXPECT_THROW(Crs(3, 3, offsets, columns, values), std::runtime_error);
}

TEST(Crs, IsCopiedToAnotherSpace) {
  const Crs A = make_r();
  const CrsMatrix<double, Host> first = copy_to<Host>(A), second = copy_to<Host>(Device(), A);
  Kokkos::deep_copy(A.values(), 0.0);
  EXPECT_EQ(dense_of(first), dense_r);
  EXPECT_EQ(dense_of(second), dense_r);
}

using Wide = CrsMatrix<double, Device, int, std::int64_t>;
static_assert(std::is_same_v<Wide::scalar_type, double> && std::is_same_v<Wide::ordinal_type, int> &&
              std::is_same_v<Wide::offset_type, std::int64_t> && std::is_same_v<Wide::execution_space, Device> &&
              std::is_same_v<Wide::memory_space, Device::memory_space> &&
              std::is_same_v<Wide::device_type, Device::device_type>);
static_assert(sizeof(NONZERO_VERSION) > 1 && NONZERO_HAS_DOUBLE == 1);

void scale_by_column(const Crs& A) {
  const CrsView<double, int, int> a = A.view();
  Kokkos::parallel_for(
      A.rows(), KOKKOS_LAMBDA(int i) {
        const auto row = a.row(i);
        for (int k = 0; k < row.size(); ++k) row.value(k) *= row.column(k) + 1;
      });
}

TEST(Crs, GivesItsRowsToKernels) {
  const Crs A = make_r();
  scale_by_column(A);
  EXPECT_EQ(dense_of(A), List({1, 0, 6, 0, 6, 12}));
}

TEST(Multiply, ScalesTransposesAndAdds) {
  const Crs A = make_r();
  const Vector x = view_of({1, 2, 3}), y = view_of({1, 2}), z("z", 3), b("b", 2);
  multiply(A, y, z, Op::transpose);
  EXPECT_EQ(list_of(z), List({1, 6, 10}));
  multiply(2.0, A, y, -1.0, z, Op::conjugate_transpose);
  multiply(Device(), 1.0, A, y, 1.0, z, Op::transpose);
  EXPECT_EQ(list_of(z), List({2, 12, 20}));
  multiply(Device(), A, x, b, Op::none);
  EXPECT_EQ(list_of(b), List({7, 18}));
  multiply_add(A, x, y, b);
  multiply_add(Device(), A, x, b, b);
  EXPECT_EQ(list_of(b), List({15, 38}));
  EXPECT_THROW(multiply(A, y, b), Error);
}

TEST(Multiply, TakesSeveralColumnsAndTheUsersOwnType) {
  const Kokkos::View<double**, Device> y("y", 2, 2);
  multiply(make_r(), table_of(3, 2, {1, 1, 2, 0, 3, 0}), y);
  EXPECT_EQ(rows_of(y), List({7, 1, 18, 0}));
  EXPECT_EQ(product(Doubling(), {3, 4}), List({6, 8}));
}

TEST(Multiply, TakesANarrowerMatrix) {
#if NONZERO_HAS_FLOAT
  EXPECT_TRUE(is_r(CrsMatrix<float>(2, 3, make_r().row_offsets(), make_r().columns(), view_of<float>({1, 2, 3, 4}))));
#else
  GTEST_SKIP() << "NONZERO_SCALARS leaves out float";
#endif
}

TEST(Multiply, ConjugatesAComplexMatrix) {
#if NONZERO_HAS_COMPLEX_DOUBLE
  using Complex = Kokkos::complex<double>;
  const CrsMatrix<Complex> A(1, 1, view_of<int>({0, 1}), view_of<int>({0}), view_of<Complex>({Complex(1, 2)}));
  const Kokkos::View<Complex*, Device> y("y", 1);
  multiply(A, view_of<Complex>({Complex(0, 1)}), y, Op::conjugate_transpose);
  EXPECT_TRUE(list_of(y).at(0) == Complex(2, 1));
#else
  GTEST_SKIP() << "NONZERO_SCALARS leaves out complex_double";
#endif
}

TEST(Formats, CooTakesAnyOrderAndGrows) {
  const auto rows = view_of<int>({1, 0, 1, 0}), columns = view_of<int>({2, 0, 1, 2});
  const Vector values = view_of({4, 1, 3, 2});
  EXPECT_TRUE(is_r(CooMatrix(2, 3, rows, columns, values)));
  EXPECT_TRUE(is_r(CooMatrix(unchecked, 2, 3, rows, columns, values)));
  EXPECT_TRUE(is_r(CooMatrix<double>(2, 3, 4, rows.data(), columns.data(), values.data())));
  const CooMatrix<double> G(2, 3, 1);
  G.append(rows, columns, values);
  G.append(Device(), view_of<int>({0}), view_of<int>({0}), view_of({5}));
  EXPECT_EQ(G.nnz(), 5);
  EXPECT_GE(G.capacity(), 5);
  EXPECT_EQ(list_of(G.row_indices()), Ints({1, 0, 1, 0, 0}));
  EXPECT_EQ(list_of(G.columns()), Ints({2, 0, 1, 2, 0}));
  EXPECT_EQ(list_of(G.values()), List({4, 1, 3, 2, 5}));
  EXPECT_EQ(dense_of(to_crs(G)), List({6, 0, 2, 0, 3, 4}));
}

TEST(Formats, PaddedOnesKeepTheirLayouts) {
  const auto columns = view_of<int>({0, 1, -1, 2, 2, -1});
  const Vector values = view_of({1, 3, 9, 2, 4, 9});
  const EllMatrix E(2, 3, 2, columns, values);
  EXPECT_TRUE(is_r(E));
  EXPECT_TRUE(is_r(EllMatrix(unchecked, 2, 3, 2, E.columns(), E.values())));
  EXPECT_TRUE(E.width() == 2 && E.pitch() == 3 && E.nnz() == 4);

  const SellpMatrix S(2, 3, 3, view_of<int>({0, 6}), columns, values);
  EXPECT_TRUE(is_r(S));
  EXPECT_TRUE(is_r(SellpMatrix(unchecked, 2, 3, S.slice_height(), S.slice_offsets(), S.columns(), S.values())));
  EXPECT_EQ(S.nnz(), 4);

  const HybMatrix H(EllMatrix(2, 3, 1, view_of<int>({0, 1}), view_of({1, 3})),
                    CooMatrix(2, 3, view_of<int>({0, 1}), view_of<int>({2, 2}), view_of({2, 4})));
  EXPECT_TRUE(is_r(H));
  EXPECT_TRUE(H.nnz() == 4 && H.ell().nnz() == 2 && H.coo().nnz() == 2);
}

TEST(Formats, BsrKeepsItsLayout) {
  const BsrMatrix B(2, 3, 2, view_of<int>({0, 2}), view_of<int>({0, 1}), view_of({1, 0, 0, 3, 2, 9, 4, 9}));
  EXPECT_TRUE(is_r(B));
  EXPECT_TRUE(is_r(BsrMatrix(unchecked, 2, 3, B.block_size(), B.block_offsets(), B.block_columns(), B.values())));
  EXPECT_EQ(B.nnz(), 6);
}

TEST(Formats, ConvertFromCrsAndBack) {
  const Crs A = make_r();
  EXPECT_EQ(dense_of(to_crs(to_coo(A))), dense_r);
  EXPECT_EQ(dense_of(to_crs(Device(), to_coo(Device(), A))), dense_r);
  EXPECT_EQ(dense_of(to_crs(to_ell(A))), dense_r);
  EXPECT_EQ(dense_of(to_crs(to_sellp(A))), dense_r);
  EXPECT_EQ(dense_of(to_crs(to_hyb(A))), dense_r);
  EXPECT_EQ(dense_of(to_crs(to_bsr(A, 2))), dense_r);
  EXPECT_TRUE(is_r(to_ell(Device(), A, {.max_fill = default_max_fill})));
  EXPECT_TRUE(is_r(to_bsr(Device(), A, 3, {.max_fill = 20})));
  EXPECT_EQ(to_sellp(Device(), A, {.slice_height = 4, .alignment = 3, .max_fill = 20}).values().size(), 12U);
  EXPECT_EQ(to_hyb(Device(), A, {.ell_width = 1, .max_fill = 20}).coo().nnz(), 2);
}

TEST(Formats, OptionsKeepTheirOrder) {
  const SellpOptions sellp{4, 3, 2.5};
  EXPECT_TRUE(sellp.slice_height == 4 && sellp.alignment == 3 && sellp.max_fill == 2.5);
  const HybOptions hyb{7, 2.5};
  EXPECT_TRUE(hyb.ell_width == 7 && hyb.max_fill == 2.5);
  EXPECT_EQ(EllOptions{2.5}.max_fill, 2.5);
  EXPECT_EQ(BsrOptions{2.5}.max_fill, 2.5);
}

TEST(Operations, TransposeMergeAndAdd) {
  const Crs A = make_r(), C = make_r();
  EXPECT_EQ(dense_of(transpose(A)), List({1, 0, 0, 3, 2, 4}));
  EXPECT_EQ(dense_of(transpose(Device(), transpose(A))), dense_r);
  EXPECT_EQ(list_of(diagonal(A)), List({1, 3}));
  EXPECT_EQ(list_of(diagonal(Device(), to_ell(A))), List({1, 3}));
  const Crs repeats(1, 2, view_of<int>({0, 3}), view_of<int>({1, 0, 1}), view_of({1, 2, 4}));
  EXPECT_EQ(list_of(sorted_and_merged(repeats).values()), List({2, 5}));
  EXPECT_EQ(list_of(sorted_and_merged(Device(), repeats).columns()), Ints({0, 1}));
  add(2.0, A, 3.0, C, C);
  add(Device(), 1.0, A, 1.0, C, C);
  EXPECT_EQ(dense_of(C), List({6, 0, 12, 0, 18, 24}));
}

TEST(Operations, WorkOnVectors) {
  const Vector x = view_of({3, 4}), y = view_of({1, 2});
  EXPECT_EQ(dot(x, y), 11);
  EXPECT_EQ(dot(Device(), x, x), 25);
  EXPECT_DOUBLE_EQ(norm2(x), 5);
  EXPECT_DOUBLE_EQ(norm2(Device(), x), 5);
  axpby(2.0, x, -1.0, y);
  EXPECT_EQ(list_of(y), List({5, 6}));
}

TEST(Gallery, HasTheLaplacians) {
  EXPECT_EQ(product(gallery::laplace2d<double>(2), {1, 2, 3, 4}), List({-1, 3, 7, 11}));
  EXPECT_EQ(product(gallery::poisson3d<double>(2), List(8, 1)), List(8, 3));
  EXPECT_EQ((gallery::laplace2d<double, Device, int, int>(Device(), 3).nnz()), 33);
  EXPECT_EQ((gallery::poisson3d<double, Device, int, int>(Device(), 3).nnz()), 135);
}

}  // namespace
}  // namespace released

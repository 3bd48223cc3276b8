// y = alpha op(A) x + beta y for every matrix type, and the trait that picks its backend.
#pragma once

#include <nonzero/multiply/detail/bsr_kernels.hpp>
#include <nonzero/multiply/detail/coo_kernels.hpp>
#include <nonzero/multiply/detail/crs_kernels.hpp>
#include <nonzero/multiply/detail/cusparse.hpp>
#include <nonzero/multiply/detail/operator_product.hpp>
#include <nonzero/multiply/detail/padded_kernels.hpp>

namespace nonzero {

/// The backend trait. A specialization has
///   static void apply(exec, alpha, A, x, beta, y, op);
/// and gets checked arguments, the caller's own Views, and an alpha that is not zero. A matrix type of the
/// user's needs `scalar_type`, `execution_space`, `rows()` and `cols()`.
template <class Matrix, class ExecutionSpace>
struct Multiply : detail::InOnePass<detail::CrsKernel> {};

#ifdef KOKKOS_ENABLE_CUDA
template <class Scalar, class Space, class Ordinal, class Offset>
struct Multiply<CrsMatrix<Scalar, Space, Ordinal, Offset>, Kokkos::Cuda> : detail::InOnePass<detail::CusparseKernel> {};
#endif

template <class Scalar, class Space, class Ordinal, class Offset, class Exec>
struct Multiply<CooMatrix<Scalar, Space, Ordinal, Offset>, Exec> : detail::ByColumn<detail::CooKernel> {};

template <class Scalar, class Space, class Ordinal, class Offset, class Exec>
struct Multiply<EllMatrix<Scalar, Space, Ordinal, Offset>, Exec> : detail::ByColumn<detail::PaddedKernel> {};

template <class Scalar, class Space, class Ordinal, class Offset, class Exec>
struct Multiply<SellpMatrix<Scalar, Space, Ordinal, Offset>, Exec> : detail::ByColumn<detail::PaddedKernel> {};

template <class Scalar, class Space, class Ordinal, class Offset, class Exec>
struct Multiply<HybMatrix<Scalar, Space, Ordinal, Offset>, Exec> : detail::ByColumn<detail::HybKernel> {};

template <class Scalar, class Space, class Ordinal, class Offset, class Exec>
struct Multiply<BsrMatrix<Scalar, Space, Ordinal, Offset>, Exec> : detail::ByColumn<detail::BsrKernel> {};

template <detail::AnyOperator Matrix, class Exec>
struct Multiply<Matrix, Exec> : detail::OperatorProduct {};

namespace detail {

template <class Matrix, class X, class Y>
using sum_t = widest_t<typename Matrix::scalar_type, value_t<X>, value_t<Y>>;

/// A preconditioner does.
template <class Matrix>
concept AppliesInPlace = Matrix::applies_in_place;

/// For two of one shape.
inline bool is_same_vector(const Footprint& a, const Footprint& b) {
  return a.data == b.data && (a.rows <= 1 || a.row_step == b.row_step) &&
         (a.columns <= 1 || a.column_step == b.column_step);
}

template <class Exec, class Matrix, class X, class Y>
void check_product(const char* function, const Matrix& A, const X& x, const Y& y, Op op, const char* y_name,
                   bool in_place) {
  static_assert(rank_of<X> == rank_of<Y> && (rank_of<X> == 1 || rank_of<X> == 2),
                "nonzero: x and y must both have rank 1, or both rank 2");
  static_assert(!std::is_const_v<typename Y::value_type>, "nonzero: the result cannot be a View of const");
  static_assert(is_scalar<value_t<X>> && is_scalar<value_t<Y>>,
                "nonzero: vectors must hold float, double, or Kokkos::complex of one of them");
  static_assert(is_complex<value_t<Y>> == is_complex<sum_t<Matrix, X, Y>>,
                "nonzero: a complex product needs a complex result");
  require_reachable<Exec, X, Y>();
  if constexpr (requires { typename Matrix::memory_space; }) require_reachable<Exec, Matrix>();

  if (op != Op::none && op != Op::transpose && op != Op::conjugate_transpose) {
    fail(function, "op is ", static_cast<int>(op), ", which is no Op");
  }
  const auto rows = static_cast<Index>(op == Op::none ? A.rows() : A.cols());
  const auto cols = static_cast<Index>(op == Op::none ? A.cols() : A.rows());
  const char* const matrix = op == Op::none ? "A" : "the transpose of A";
  if (length(x) != cols) fail(function, "x has length ", length(x), ", but ", matrix, " has ", cols, " columns");
  if (length(y) != rows) fail(function, y_name, " has length ", length(y), ", but ", matrix, " has ", rows, " rows");
  const Footprint input = footprint(x), output = footprint(y);
  if (input.columns != output.columns)
    fail(function, "x has ", input.columns, " columns, but ", y_name, " has ", output.columns);
  if (in_place && is_same_vector(input, output)) return;
  if (overlap(input, output))
    fail(function, "x and ", y_name, " overlap in memory", in_place ? ", but are not the same vector" : "");
}

}  // namespace detail

/// y = alpha op(A) x + beta y, enqueued on `exec`. beta == 0 never reads y; alpha == 0 never reads x or A.
template <detail::ExecutionSpace Exec, detail::AnyMatrix Matrix, detail::AnyView X, detail::AnyView Y>
void multiply(const Exec& exec, const detail::sum_t<Matrix, X, Y>& alpha, const Matrix& A, const X& x,
              const detail::sum_t<Matrix, X, Y>& beta, const Y& y, Op op = Op::none) {
  detail::check_product<Exec>("multiply", A, x, y, op, "y", detail::AppliesInPlace<Matrix>);
  const detail::Region region("Nonzero::multiply");
  if (alpha == detail::sum_t<Matrix, X, Y>(0)) {
    detail::for_each_column(alpha, x, beta, y,
                            [&](const auto& product) { detail::scale_y(exec, product, detail::length(y)); });
  } else {
    Multiply<Matrix, Exec>::apply(exec, alpha, A, x, beta, y, op);
  }
}

template <detail::AnyMatrix Matrix, detail::AnyView X, detail::AnyView Y>
void multiply(const detail::sum_t<Matrix, X, Y>& alpha, const Matrix& A, const X& x,
              const detail::sum_t<Matrix, X, Y>& beta, const Y& y, Op op = Op::none) {
  multiply(typename Matrix::execution_space(), alpha, A, x, beta, y, op);
}

/// y = op(A) x.
template <detail::ExecutionSpace Exec, detail::AnyMatrix Matrix, detail::AnyView X, detail::AnyView Y>
void multiply(const Exec& exec, const Matrix& A, const X& x, const Y& y, Op op = Op::none) {
  using Sum = detail::sum_t<Matrix, X, Y>;
  multiply(exec, Sum(1), A, x, Sum(0), y, op);
}

template <detail::AnyMatrix Matrix, detail::AnyView X, detail::AnyView Y>
void multiply(const Matrix& A, const X& x, const Y& y, Op op = Op::none) {
  using Sum = detail::sum_t<Matrix, X, Y>;
  multiply(typename Matrix::execution_space(), Sum(1), A, x, Sum(0), y, op);
}

/// b = A x + y. `b` may be `y` itself, and `y` may be `x`.
template <detail::ExecutionSpace Exec, detail::AnyMatrix Matrix, detail::AnyView X, detail::AnyView Y,
          detail::AnyView B>
void multiply_add(const Exec& exec, const Matrix& A, const X& x, const Y& y, const B& b) {
  using Sum = detail::sum_t<Matrix, X, B>;
  static_assert(detail::rank_of<Y> == detail::rank_of<B> && std::is_same_v<detail::value_t<Y>, detail::value_t<B>>,
                "nonzero: y and b must have the same rank and scalar");
  detail::require_reachable<Exec, Y>();
  detail::check_product<Exec>("multiply_add", A, x, b, Op::none, "b", false);
  const detail::Footprint from = detail::footprint(y), to = detail::footprint(b);
  if (from.rows != to.rows || from.columns != to.columns) {
    detail::fail("multiply_add", "y is ", from.rows, " x ", from.columns, ", but b is ", to.rows, " x ", to.columns);
  }
  if (!detail::is_same_vector(from, to)) {
    if (overlap(from, to)) detail::fail("multiply_add", "y and b overlap in memory, but are not the same vector");
    for (std::size_t k = 0; k < to.columns; ++k) {
      detail::copy_vector(exec, detail::as_vector<Exec>(detail::column_of(y, k)),
                          detail::as_vector<Exec>(detail::column_of(b, k)));
    }
  }
  multiply(exec, Sum(1), A, x, Sum(1), b);
}

template <detail::AnyMatrix Matrix, detail::AnyView X, detail::AnyView Y, detail::AnyView B>
void multiply_add(const Matrix& A, const X& x, const Y& y, const B& b) {
  multiply_add(typename Matrix::execution_space(), A, x, y, b);
}

}  // namespace nonzero

// One column of y = alpha op(A) x + beta y, as every kernel sees it.
#pragma once

#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/finish.hpp>
#include <nonzero/core/detail/scalar.hpp>
#include <nonzero/core/op.hpp>

namespace nonzero::detail {

/// Sums run in `Sum`. Without `Strided` the strides are 1, and cost nothing.
template <class Sum, class X = Sum, class Y = Sum, bool Strided = false>
struct Product {
  using sum_type = Sum;

  Sum alpha, beta;
  const X* x;
  Y* y;
  Index x_stride = 1, y_stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION Sum x_at(Index j) const { return Sum(x[Strided ? j * x_stride : j]); }
  KOKKOS_FORCEINLINE_FUNCTION Y& y_at(Index i) const { return y[Strided ? i * y_stride : i]; }

  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION Sum term(const Scalar& a, Index j) const {
    return widen<Sum>(a) * x_at(j);
  }

  /// Finishes row i, whose terms add up to `sum`.
  KOKKOS_FORCEINLINE_FUNCTION void store(Index i, const Sum& sum) const {
    const ColumnOperands<Sum> scaling{.alpha = alpha, .beta = beta};
    y_at(i) = Y(finished(scaling, sum, scaling.b, scaling.x, &y_at(i), {}));
  }

  /// Adds further terms to a finished row.
  KOKKOS_FORCEINLINE_FUNCTION void add(Index i, const Sum& sum) const { y_at(i) = Y(Sum(y_at(i)) + alpha * sum); }

  /// As `add`, for a row that other threads add to.
  KOKKOS_FORCEINLINE_FUNCTION void add_shared(Index i, const Sum& sum) const {
    add_atomically(y_at(i), Y(alpha * sum));
  }

  /// Adds the term that the entry (i, j) of A gives to a transposed product.
  template <class Scalar>
  KOKKOS_FORCEINLINE_FUNCTION void add_transposed(Op op, Index i, Index j, const Scalar& a) const {
    add_shared(j, term(op == Op::conjugate_transpose ? conjugate(a) : a, i));
  }
};

/// Whether a column's vectors are plain arrays of `Scalar`, as vendors' kernels need.
template <class Scalar, class Column>
inline constexpr bool is_all_in = false;
template <class Scalar, bool Strided>
inline constexpr bool is_all_in<Scalar, Product<Scalar, Scalar, Scalar, Strided>> = true;

/// y = beta y, over `count` elements.
template <class Exec, class Column>
void scale_y(const Exec& exec, const Column& product, Index count) {
  using Sum = typename Column::sum_type;
  using Y = std::remove_pointer_t<decltype(product.y)>;
  if (product.beta == Sum(1)) return;
  for_each(
      "Nonzero::multiply::scale", exec, count, NONZERO_LAMBDA(Index i) {
        product.y_at(i) = Y(product.beta == Sum(0) ? Sum(0) : product.beta * Sum(product.y_at(i)));
      });
}

/// The transposed product of a matrix whose view has `visit_row`.
template <class Exec, class RowView, class Column>
void multiply_transposed_by_rows(const Exec& exec, const RowView& a, const Column& product, Op op) {
  scale_y(exec, product, static_cast<Index>(a.cols));
  for_each(
      "Nonzero::multiply::transposed", exec, static_cast<Index>(a.rows), NONZERO_LAMBDA(Index i) {
        a.visit_row(i, [&](Index j, const auto& value) { product.add_transposed(op, i, j, value); });
      });
}

template <class View>
inline constexpr bool has_packed_columns = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft> ||
                                           (rank_of<View> == 1 &&
                                            std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>);

/// Calls `run(product)` for each column of x and y.
template <class Sum, class X, class Y, class Run>
void for_each_column(const Sum& alpha, const X& x, const Sum& beta, const Y& y, const Run& run) {
  using Column = Product<Sum, value_t<X>, value_t<Y>, !(has_packed_columns<X> && has_packed_columns<Y>)>;
  const Column first{alpha, beta, x.data(), y.data(), Index(x.stride(0)), Index(y.stride(0))};
  if constexpr (rank_of<Y> == 1) {
    run(first);
  } else {
    for (std::size_t k = 0; k < y.extent(1); ++k) {
      Column column = first;
      if (x.extent(0) > 0) column.x += k * x.stride(1);
      if (y.extent(0) > 0) column.y += k * y.stride(1);
      run(column);
    }
  }
}

/// The `apply` of a Multiply specialization whose `Kernel::run(exec, A, product, op)` takes one column of a
/// matrix that has rows and columns.
template <class Kernel>
struct ByColumn {
  template <class Exec, class Sum, class Matrix, class X, class Y>
  static void apply(const Exec& exec, const Sum& alpha, const Matrix& A, const X& x, const Sum& beta, const Y& y,
                    Op op) {
    for_each_column(alpha, x, beta, y, [&](const auto& product) {
      if (A.rows() == 0 || A.cols() == 0) {
        scale_y(exec, product, length(y));
      } else {
        Kernel::run(exec, A, product, op);
      }
    });
  }
};

}  // namespace nonzero::detail

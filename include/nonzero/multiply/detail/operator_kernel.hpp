// The product with an Operator.
#pragma once

#include <nonzero/core/operator.hpp>
#include <nonzero/multiply/product.hpp>

namespace nonzero::detail {

/// A LinearMap's product on vectors that may have gaps.
template <class Scalar, class Exec, class Column>
void apply_packed(const Exec& exec, const LinearMap<Scalar, Exec>& map, Index rows, Index cols, const Column& p,
                  PlanCache& plans) {
  if (p.x_stride == 1 && p.y_stride == 1) return map.apply(exec, p.alpha, p.x, p.beta, p.y);
  with_scratch_vectors<Scalar>(exec, plans, cols, rows, [&](Scalar* x, Scalar* y) {
    copy_vector(exec, Strided<const Scalar>{p.x, cols, p.x_stride}, Strided<Scalar>{x, cols});
    if (p.beta != Scalar(0)) copy_vector(exec, Strided<const Scalar>{p.y, rows, p.y_stride}, Strided<Scalar>{y, rows});
    map.apply(exec, p.alpha, x, p.beta, y);
    copy_vector(exec, Strided<const Scalar>{y, rows}, Strided<Scalar>{p.y, rows, p.y_stride});
  });
}

struct OperatorProduct {
  template <class Exec, class Scalar, class Matrix, class X, class Y>
  static void apply(const Exec& exec, const Scalar& alpha, const Matrix& A, const X& x, const Scalar& beta, const Y& y,
                    Op op) {
    static_assert(std::is_same_v<value_t<X>, typename Matrix::scalar_type> && std::is_same_v<value_t<X>, value_t<Y>>,
                  "nonzero: an Operator takes vectors of its own scalar");
    if (op != Op::none) fail("multiply", "an Operator has no transposed product");
    if (!erased_of(A).map) return;
    for_each_column(alpha, x, beta, y, [&](const auto& product) {
      apply_packed(exec, *erased_of(A).map, A.rows(), A.cols(), product, plans_of(A));
    });
  }
};

}  // namespace nonzero::detail

// `multiply` with an Operator.
#pragma once

#include <nonzero/core/operator.hpp>

namespace nonzero::detail {

struct OperatorProduct {
  template <class Exec, class Scalar, class Matrix, class X, class Y>
  static void apply(const Exec& exec, const Scalar& alpha, const Matrix& A, const X& x, const Scalar& beta, const Y& y,
                    Op op) {
    static_assert(std::is_same_v<value_t<X>, typename Matrix::scalar_type> && std::is_same_v<value_t<X>, value_t<Y>>,
                  "nonzero: an Operator takes vectors of its own scalar");
    if (!map_of(A)) return;
    if (map_of(A)->ranks()) RanksListener::announce(map_of(A)->ranks());
    map_of(A)->apply(exec, op, as_columns(x).as_const(), {alpha, beta}, as_columns(y));
  }
};

}  // namespace nonzero::detail

#pragma once

#include <nonzero/tuning/tuned_matrix.hpp>

#include "support/views.hpp"

namespace test {

/// alpha T x + beta y. Without `y`, it starts as NaN.
template <class Scalar, class Space>
Numbers product(const nonzero::TunedMatrix<Scalar, Space>& T, const Numbers& x, double alpha = 1, double beta = 0,
                const Numbers& y = {}) {
  const auto result = to_scalars<Scalar, Space>(y.empty() ? Numbers(T.rows(), not_a_number) : y);
  nonzero::multiply(Scalar(alpha), T, to_scalars<Scalar, Space>(x), Scalar(beta), result);
  return to_numbers(result);
}

}  // namespace test

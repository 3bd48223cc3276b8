// The Cholesky factor of a small dense matrix, for one thread.
#pragma once

#include <nonzero/core/detail/scalar.hpp>

namespace nonzero::detail {

/// Replaces the upper triangle of a Gram matrix with its Cholesky factor U, and sets `inverse` to that of U. A mode
/// that depends on those before it gets a row of zeros in U, and a column of zeros in the inverse.
template <class Wide>
KOKKOS_FUNCTION void factor_and_invert(Wide* upper, Wide* inverse, int n) {
  constexpr double dependent = 1e-12;
  for (int k = 0; k < n; ++k) {
    const double before = real_part(upper[k * n + k]);
    for (int j = k; j < n; ++j) {
      Wide entry = upper[k * n + j];
      for (int p = 0; p < k; ++p) entry -= conjugate(upper[p * n + k]) * upper[p * n + j];
      upper[k * n + j] = entry;
    }
    const double pivot = real_part(upper[k * n + k]);
    const double factor = pivot > dependent * before && pivot > 1e-300 ? 1 / sqrt(pivot) : 0;
    for (int j = 0; j < n; ++j) upper[k * n + j] = j < k ? Wide(0) : upper[k * n + j] * factor;
    for (int i = 0; i < n; ++i) {
      Wide entry = i == k ? 1 : 0;
      for (int p = i; p < k; ++p) entry -= inverse[i * n + p] * upper[p * n + k];
      inverse[i * n + k] = entry * factor;
    }
  }
}

}  // namespace nonzero::detail

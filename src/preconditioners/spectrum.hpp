// The largest eigenvalue of D^-1 A, where D is the diagonal of A.
#pragma once

#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/linear_map.hpp>

namespace nonzero::detail {

struct LargestEigenvalue {
  double estimate;
  double bound;  // with a margin, because Chebyshev amplifies whatever lies above its bound
};

/// For a Hermitian A. Rows for which the `inverse` of D is 0 are left out. A known `bound` is the result as soon as the
/// estimate comes within the margin of it; but not if A shows itself to be far from Hermitian. The estimate then
/// overshoots, and the weaker smoothing that follows keeps convection stable.
template <class Scalar, class Exec>
LargestEigenvalue estimate_largest_eigenvalue(const Exec& exec, const LinearMap<Scalar, Exec>& A, const Scalar* inverse,
                                              Index first_row, double bound = HUGE_VAL);

}  // namespace nonzero::detail

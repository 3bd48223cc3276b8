// The diagonal D of a matrix, the eigenvalues of D^-1 A, and polynomials in it.
#pragma once

#include <nonzero/preconditioners/preconditioner.hpp>
#include <vector>

namespace nonzero::detail {

/// step = keep step + gain D^-1 (b - A x);  x += step
struct SmoothingStep {
  double keep, gain;
};

/// The steps of the polynomial that is smallest from `largest / ratio` to `largest`.
std::vector<SmoothingStep> chebyshev_steps(int degree, double largest, double ratio);

/// Lanczos' estimate lies below the largest eigenvalue, and Chebyshev amplifies whatever lies above its bound.
inline constexpr double eigenvalue_margin = 1.1;

template <class Scalar, class Exec>
struct Smoother {
  using Map = LinearMap<Scalar, Exec>;

  /// Refuses a row whose diagonal has no inverse, in the name of `function`.
  static Array<Scalar, Exec> invert_diagonal(const Exec& exec, const char* function, const Entries<Scalar, Exec>& A,
                                             Index first_row);

  /// Of D^-1 A, for a Hermitian A. Rows for which `inverse_diagonal` is 0 are left out. A known `bound` is the result
  /// as soon as the estimate comes within the margin of it; but not if A shows itself to be far from Hermitian. The
  /// estimate then overshoots, and the weaker smoothing that follows keeps convection stable.
  double estimate_largest_eigenvalue(const Exec& exec, const Map& A, const Ranks* ranks, Index first_row,
                                     double bound = HUGE_VAL) const;

  /// Improves x, or with `from_zero` sets it. `product` and `step` are scratch vectors.
  void smooth(const Exec& exec, const Map& A, const Scalar* b, Scalar* x, bool from_zero, Scalar* product,
              Scalar* step) const;

  Array<Scalar, Exec> inverse_diagonal;
  std::vector<SmoothingStep> steps = {};
};

}  // namespace nonzero::detail

// Smoothing by a polynomial in D^-1 A, where D is diagonal, or by an approximate inverse.
#pragma once

#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/linear_map.hpp>
#include <vector>

#include "core/lanes.hpp"

namespace nonzero::detail {

/// x_next = x + keep (x - x_before) + gain D^-1 (b - A x)
struct SmoothingStep {
  double keep, gain;
};

/// The steps of the polynomial that is smallest from `largest / ratio` to `largest`.
inline std::vector<SmoothingStep> chebyshev_steps(int degree, double largest, double ratio) {
  const double centre = largest * (1 + 1 / ratio) / 2, radius = largest - centre;
  std::vector<SmoothingStep> steps = {{0, 1 / centre}};
  for (double rho = radius / centre; std::ssize(steps) < degree;) {
    const double next = 1 / (2 * centre / radius - rho);
    steps.push_back({next * rho, 2 * next / radius});
    rho = next;
  }
  return steps;
}

/// A step is one product, whose finish writes the next iterate over the one before. So two vectors take turns.
template <class Scalar, class Exec>
struct Smoother {
  using Real = real_t<Scalar>;

  /// Improves x, or with `from_zero` sets it. The pointers trade places at each product, so that x has the result. In
  /// all three, each row has `count` columns side by side. With Op::transpose it is the transposed smoother.
  void smooth(const Exec& exec, const LinearMap<Scalar, Exec>& A, const Scalar* b, Scalar*& x, Scalar*& other,
              bool from_zero, int count = 1, Op op = Op::none) const {
    const Scalar* const inverse = inverse_diagonal.data();
    const Index n = A.rows();
    if (from_zero && has_unit_diagonal && steps.size() == 2) {  // the first iterate is a multiple of b, and not stored
      const auto [keep, gain] = steps[1];
      A.apply(exec, op, side_by_side(b, n, count),
              {.alpha = static_cast<Real>(-gain * steps[0].gain),
               .gamma = static_cast<Real>((1 + keep) * steps[0].gain + gain)},
              side_by_side(other, n, count));
      return std::swap(x, other);
    }
    const auto first_gain = static_cast<Real>(steps[0].gain);
    Scalar* const first = x;
    const auto first_step = NONZERO_LAMBDA(Index i) {
      first[i] = first_gain * (inverse != nullptr ? inverse[quotient(i, count)] : Scalar(1)) * b[i];
    };
    if (from_zero) for_each("Nonzero::smooth::first", exec, n * count, first_step);
    for (std::size_t k = from_zero ? 1 : 0; k < steps.size(); ++k) {
      const auto keep = static_cast<Real>(steps[k].keep), gain = static_cast<Real>(steps[k].gain);
      const bool before_is_zero = from_zero && k == 1;
      A.apply(exec, op, side_by_side<const Scalar>(x, n, count),
              {.alpha = -gain,
               .beta = before_is_zero ? 0 : -keep,
               .b = side_by_side(b, n, count),
               .d = inverse,
               .gamma = 1 + keep},
              side_by_side(other, n, count));
      std::swap(x, other);
    }
  }

  Array<Scalar, Exec> inverse_diagonal;
  std::vector<SmoothingStep> steps = {};
  bool has_unit_diagonal = false;  // and so no `inverse_diagonal`
};

/// x_next = x + gain G' G (b - A x), for a real G.
template <class Scalar, class Exec>
struct FactoredSmoother {
  /// As Smoother's, but x stays where it is. It needs two spare vectors.
  void smooth(const Exec& exec, const LinearMap<Scalar, Exec>& A, const Scalar* b, Scalar* x, Scalar* residual,
              Scalar* between, bool from_zero, int count, Op op) const {
    const auto multiply = [&](const LinearMap<Scalar, Exec>& M, Op how, const Scalar* from, Scalar* to,
                              const Finish<Scalar>& finish) {
      M.apply(exec, how, side_by_side(from, A.rows(), count), finish, side_by_side(to, A.rows(), count));
    };
    for (const SmoothingStep& step : steps) {
      const bool is_zero = std::exchange(from_zero, false);
      if (!is_zero) multiply(A, op, x, residual, {.alpha = -1, .b = side_by_side(b, A.rows(), count)});
      multiply(*G, Op::none, is_zero ? b : residual, between, {});
      multiply(*transposed, Op::none, between, x,
               {.alpha = static_cast<real_t<Scalar>>(step.gain), .beta = Scalar(is_zero ? 0 : 1)});
    }
  }

  const LinearMap<Scalar, Exec>*G = nullptr, *transposed = nullptr;
  std::vector<SmoothingStep> steps = {};
};

}  // namespace nonzero::detail

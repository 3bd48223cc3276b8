// The largest eigenvalue of D^-1 A, where D is the diagonal of A.
#pragma once

#include <nonzero/core/detail/arrays.hpp>
#include <nonzero/core/detail/linear_map.hpp>
#include <nonzero/core/detail/sums.hpp>

namespace nonzero::detail {

struct LargestEigenvalue {
  double estimate;
  double bound;  // with a margin, because Chebyshev amplifies whatever lies above its bound
};

/// Lanczos' estimate lies below the largest eigenvalue.
inline constexpr double lanczos_margin = 1.1;

/// An eigenvalue 15% above all others shows after about 12 steps, if it belongs to a few rows among 10 million.
inline constexpr int lanczos_steps = 15;

/// Of a symmetric tridiagonal matrix, by bisection. `beside[k]` joins the rows k - 1 and k.
inline double largest_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside) {
  double low = 0, high = 0;
  for (std::size_t k = 0; k < diagonal.size(); ++k) high += std::abs(diagonal[k]) + 2 * beside[k];
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (low + high) / 2;
    double pivot = 1;  // all pivots of middle - T are positive if middle is above every eigenvalue
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0; ++k)
      pivot = middle - diagonal[k] - beside[k] * beside[k] / pivot;
    (pivot > 0 ? high : low) = middle;
  }
  return high;
}

/// In [-1, 1), and the same for a row on any number of ranks.
KOKKOS_INLINE_FUNCTION double noise_at(Index row) { return static_cast<double>(mix_bits(row) >> 11) * 0x1p-52 - 1; }

/// For a Hermitian A. Rows for which the `inverse` of D is 0 are left out. A known `bound` is the result as soon as the
/// estimate comes within the margin of it. `work` has room for three vectors.
///
/// It is Lanczos' method on S A S, with S = |D|^-1/2 and the signs of D. The vector v holds S times its own.
template <class Scalar, class Exec>
LargestEigenvalue estimate_largest_eigenvalue(const Exec& exec, const Ranks* ranks, const LinearMap<Scalar, Exec>& A,
                                              const Scalar* inverse, Index first_row, Scalar* work,
                                              int steps = lanczos_steps, double bound = HUGE_VAL) {
  using Real = real_t<Scalar>;
  const Index n = A.rows();
  Scalar *v = work, *before = v + n, *const product = v + 2 * n;

  double norm = std::sqrt(sum_over<double>(
      "Nonzero::lanczos::start", exec, ranks, n, NONZERO_LAMBDA(Index i, double& sum) {
        const double x = inverse[i] == Scalar(0) ? 0 : noise_at(first_row + i);
        v[i] = make_scalar<Scalar>(x * sqrt(static_cast<double>(magnitude(inverse[i]))), 0);
        before[i] = 0;
        sum += x * x;
      }));
  std::vector<double> diagonal, beside = {0};

  for (double last_norm = 1; std::ssize(diagonal) < steps && norm > 0;) {
    A(exec, v, product);
    const double alpha = sum_over<double>(
                             "Nonzero::lanczos::alpha", exec, ranks, n,
                             NONZERO_LAMBDA(Index i, double& sum) {
                               if (inverse[i] != Scalar(0))
                                 sum += real_dot(v[i], inverse[i] / magnitude(inverse[i]) * product[i]);
                             }) /
                         (norm * norm);
    const auto over_norm = static_cast<Real>(1 / norm), of_v = static_cast<Real>(alpha),
               of_before = static_cast<Real>(beside.back() / last_norm);
    last_norm = norm;
    norm = std::sqrt(sum_over<double>(
        "Nonzero::lanczos::next", exec, ranks, n, NONZERO_LAMBDA(Index i, double& sum) {
          before[i] = over_norm * (inverse[i] * product[i] - of_v * v[i]) - of_before * before[i];
          if (inverse[i] != Scalar(0)) sum += squared(before[i]) / magnitude(inverse[i]);
        }));
    std::swap(v, before);
    if (!is_finite(alpha) || !is_finite(norm)) return {HUGE_VAL, HUGE_VAL};
    diagonal.push_back(alpha);
    beside.push_back(norm);
    if (norm < 100 * epsilon<Scalar> * std::abs(alpha)) break;
    if (diagonal.size() > 2 && lanczos_margin * largest_eigenvalue(diagonal, beside) >= bound) return {bound, bound};
  }
  const double estimate = std::max(1.0, largest_eigenvalue(diagonal, beside));  // the eigenvalues average 1
  return {estimate, lanczos_margin * estimate};
}

}  // namespace nonzero::detail

#include "preconditioners/spectrum.hpp"

#include <nonzero/core/detail/sums.hpp>

namespace nonzero::detail {
namespace {

/// Lanczos' estimate lies below the largest eigenvalue.
constexpr double margin = 1.1;

/// An eigenvalue 15% above all others shows after about 12 steps, if it belongs to a few rows among 10 million.
constexpr int lanczos_steps = 15;

/// Of a symmetric tridiagonal matrix, by bisection. `beside[k]` joins the rows k - 1 and k.
double largest_eigenvalue(const std::vector<double>& diagonal, const std::vector<double>& beside) {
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

/// Of A v, with v and with the vector before it.
struct Overlaps {
  double own, before;
};

/// In [-1, 1), and the same for a row on any number of ranks.
KOKKOS_INLINE_FUNCTION double noise(Index row) { return static_cast<double>(mix_bits(row) >> 11) * 0x1p-52 - 1; }

}  // namespace

// Lanczos' method on S A S, with S = |D|^-1/2 and the signs of D. The vector v holds S times its own.
template <class Scalar, class Exec>
LargestEigenvalue estimate_largest_eigenvalue(const Exec& exec, const LinearMap<Scalar, Exec>& A, const Scalar* inverse,
                                              Index first_row, double bound) {
  using Real = real_t<Scalar>;
  const Index n = A.rows();
  const Ranks* const ranks = A.ranks().get();
  Array<Scalar, Exec> vectors;
  together(ranks, [&] { vectors = filled<Scalar, Exec>(exec, "Nonzero::lanczos", 3 * n); });
  Scalar *v = vectors.data(), *before = v + n, *const product = v + 2 * n;

  double norm = std::sqrt(sum_over<double>(
      "Nonzero::lanczos::start", exec, ranks, n, NONZERO_LAMBDA(Index i, double& sum) {
        const double x = inverse[i] == Scalar(0) ? 0 : noise(first_row + i);
        v[i] = make_scalar<Scalar>(x * sqrt(static_cast<double>(magnitude(inverse[i]))), 0);
        sum += x * x;
      }));
  std::vector<double> diagonal, beside = {0};
  bool hermitian = true;
  for (double last_norm = 1; std::ssize(diagonal) < lanczos_steps && norm > 0;) {
    A(exec, v, product);
    const auto overlaps = sum_over<Overlaps>(
        "Nonzero::lanczos::alpha", exec, ranks, n, NONZERO_LAMBDA(Index i, Overlaps & sums) {
          if (inverse[i] == Scalar(0)) return;
          const Scalar with_sign = inverse[i] / magnitude(inverse[i]) * product[i];
          sums.own += real_dot(v[i], with_sign);
          sums.before += real_dot(before[i], with_sign);
        });
    const double alpha = overlaps.own / (norm * norm);
    hermitian = hermitian && std::abs(overlaps.before / (norm * last_norm) - beside.back()) <= 1e-3 * beside.back();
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
    if (hermitian && diagonal.size() > 2 && margin * largest_eigenvalue(diagonal, beside) >= bound)
      return {bound, bound};
  }
  const double estimate = std::max(1.0, largest_eigenvalue(diagonal, beside));  // the eigenvalues average 1
  return {estimate, margin * estimate};
}

#define NONZERO_INSTANTIATE(Scalar, Exec)                                                                            \
  template LargestEigenvalue estimate_largest_eigenvalue(const Exec&, const LinearMap<Scalar, Exec>&, const Scalar*, \
                                                         Index, double);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail

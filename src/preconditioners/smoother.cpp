#include "preconditioners/smoother.hpp"

#include <nonzero/formats/operations.hpp>

#include "core/instantiate.hpp"

namespace nonzero::detail {
namespace {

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

std::vector<SmoothingStep> chebyshev_steps(int degree, double largest, double ratio) {
  const double centre = largest * (1 + 1 / ratio) / 2, radius = largest - centre;
  std::vector<SmoothingStep> steps = {{0, 1 / centre}};
  for (double rho = radius / centre; std::ssize(steps) < degree;) {
    const double next = 1 / (2 * centre / radius - rho);
    steps.push_back({next * rho, 2 * next / radius});
    rho = next;
  }
  return steps;
}

template <class Scalar, class Exec>
Array<Scalar, Exec> Smoother<Scalar, Exec>::invert_diagonal(const Exec& exec, const char* function,
                                                            const Entries<Scalar, Exec>& A, Index first_row) {
  const auto inverse = allocate<Scalar, Exec>("Nonzero::inverse_diagonal", A.rows());
  sum_diagonal(exec, A.view(), inverse.data(), A.rows());
  const Index bad = first_where(
      "Nonzero::invert_diagonal", exec, A.rows(), NONZERO_LAMBDA(Index i) {
        const Scalar entry = inverse(i), inverted = entry == Scalar(0) ? entry : Scalar(1) / entry;
        if (entry == Scalar(0) || !is_finite(entry) || !is_finite(inverted)) return true;
        inverse(i) = inverted;
        return false;
      });
  if (bad == A.rows()) return inverse;
  const double size = magnitude(element(exec, inverse, bad));
  fail(function, "the diagonal entry of row ", first_row + bad,
       size == 0 ? " is zero or absent" : join(" has the size ", size, ", and no finite inverse"));
}

// Lanczos' method on S A S, with S = |D|^-1/2 and the signs of D. The vector v holds S times its own.
template <class Scalar, class Exec>
double Smoother<Scalar, Exec>::estimate_largest_eigenvalue(const Exec& exec, const Map& A, const Ranks* ranks,
                                                           Index first_row, double bound) const {
  using Real = real_t<Scalar>;
  const Index n = length(inverse_diagonal);
  const Scalar* const inverse = inverse_diagonal.data();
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
    A.apply(exec, Scalar(1), v, Scalar(0), product);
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
    if (!is_finite(alpha) || !is_finite(norm)) return HUGE_VAL;
    diagonal.push_back(alpha);
    beside.push_back(norm);
    if (norm < 100 * epsilon<Scalar> * std::abs(alpha)) break;
    if (hermitian && diagonal.size() > 2 && eigenvalue_margin * largest_eigenvalue(diagonal, beside) >= bound)
      return bound;
  }
  return std::max(1.0, largest_eigenvalue(diagonal, beside));  // the eigenvalues average 1
}

template <class Scalar, class Exec>
void Smoother<Scalar, Exec>::smooth(const Exec& exec, const Map& A, const Scalar* b, Scalar* x, bool from_zero,
                                    Scalar* product, Scalar* step) const {
  using Real = real_t<Scalar>;
  const Scalar* const inverse = inverse_diagonal.data();
  const Index n = length(inverse_diagonal);
  for (std::size_t k = 0; k < steps.size(); ++k) {
    const auto keep = static_cast<Real>(steps[k].keep), gain = static_cast<Real>(steps[k].gain);
    if (from_zero && k == 0) {
      for_each(
          "Nonzero::smooth::first", exec, n, NONZERO_LAMBDA(Index i) { x[i] = gain * inverse[i] * b[i]; });
      continue;
    }
    A.apply(exec, Scalar(1), x, Scalar(0), product);
    const Scalar* const last_step = from_zero && k == 1 ? x : step;
    const bool needed_again = k + 1 < steps.size() && steps[k + 1].keep != 0;
    for_each(
        "Nonzero::smooth", exec, n, NONZERO_LAMBDA(Index i) {
          const Scalar next = gain * inverse[i] * (b[i] - product[i]) + (keep == 0 ? Scalar(0) : keep * last_step[i]);
          x[i] += next;
          if (needed_again) step[i] = next;
        });
  }
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct Smoother<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail

// MINRES of Paige and Saunders, for a Hermitian A and a positive definite M. It minimizes the residual in the norm of
// M, and carries the residual itself along, because the tolerances apply to its Euclidean norm.
#pragma once

#include "solvers/steps.hpp"

namespace nonzero::detail {

struct MinresProductSums {
  double zq;
  Norm q;
};

/// Lanczos' method gives the tridiagonal (alpha, beta), and reflections (c, s) make that upper triangular, with the
/// last column (above, beside, pivot). Its vectors v and z = M v are not normalized: v . z = length^2. Each is only
/// divided by the size of the product that it came from, so that no square of A's units can overflow.
struct MinresState : Progress {
  double alpha = 0, beta = 0, length = 0, last_length = 0, product_size = 0;
  double c = -1, s = 0, above = 0, beside = 0, pivot = 0;
  double next_above = 0, next_beside = 0, largest = 0;
  double step = 0, remainder = 0;  // of the right-hand side, after the reflections

  KOKKOS_FUNCTION void start(double vz) {
    if (require(is_finite(vz), Stop::not_finite) && require(vz > 0, Stop::not_positive_definite))
      remainder = length = sqrt(vz);
  }

  KOKKOS_FUNCTION void take_product(const MinresProductSums& sums) {
    alpha = sums.zq / length / length;
    product_size = sums.q.value() == 0 ? 1 : sums.q.value();
  }

  KOKKOS_FUNCTION void add_column(double vz, double precision) {
    if (!require(is_finite(vz) && is_finite(alpha), Stop::not_finite) || !require(vz >= 0, Stop::not_positive_definite))
      return;
    last_length = length;
    length = sqrt(vz);
    beta = product_size * (length / last_length);
    above = next_above;
    beside = c * next_beside + s * alpha;
    const double diagonal = s * next_beside - c * alpha;
    next_above = s * beta;
    next_beside = -c * beta;
    Norm column;
    column.add(diagonal);
    column.add(beta);
    pivot = column.value();
    largest = larger(largest, larger(pivot, magnitude(above) + magnitude(beside)));
    if (!require(pivot > 4 * precision * largest, Stop::breakdown)) return;
    c = diagonal / pivot;
    s = beta / pivot;
    step = c * remainder;
    remainder *= s;
  }
};

template <class Scalar, class Exec, bool AsOnGpu>
std::vector<Progress> minres(const Run<Scalar, Exec>& c) {
  using State = MinresState;
  using Real = real_t<Scalar>;
  const bool has_m = c.M != nullptr;
  const Scalar* const weights = c.weights;
  Scalar *const d = c.d, *const q = c.new_vector(), *const residual = c.new_vector();
  // In each pair, the new vector is written over the one before the last.
  const std::array<Scalar*, 2> vs = {c.r, c.new_vector()}, ws = {c.new_vector(), c.new_vector()};
  const std::array<Scalar*, 2> zs = has_m ? std::array<Scalar*, 2>{c.new_vector(), c.new_vector()} : vs;
  const Steps<Scalar, Exec, State, AsOnGpu> steps(c);
  for (Scalar* const vector : {d, vs[1], ws[0], ws[1]}) fill(c.exec, vector, c.n, Scalar(0));

  Scalar *const first_v = vs[0], *const first_z = zs[0];
  c.precondition(first_v, first_z);
  steps.template sum<double>(
      "Nonzero::minres::start",
      NONZERO_LAMBDA(Index i, const State&, double& vz) {
        residual[i] = first_v[i];
        vz += real_dot(first_v[i], first_z[i]);
      },
      NONZERO_LAMBDA(State & k, double vz) { k.start(vz); });

  return steps.iterate([&](int j) {
    Scalar *const v = vs[j % 2], *const z = zs[j % 2], *const w = ws[j % 2];
    Scalar *const next_v = vs[1 - j % 2], *const next_z = zs[1 - j % 2], *const next_w = ws[1 - j % 2];

    // q = A z;  alpha = (z . q) / length^2
    c.multiply(z, q);
    steps.template sum<MinresProductSums>(
        "Nonzero::minres::alpha",
        NONZERO_LAMBDA(Index i, const State&, MinresProductSums& sums) {
          sums.zq += real_dot(z[i], q[i]);
          sums.q.add(q[i]);
        },
        NONZERO_LAMBDA(State & k, const MinresProductSums& sums) { k.take_product(sums); });

    // next_v = (q - alpha v - beta (length / last_length) last_v) / |q|
    steps.update(
        "Nonzero::minres::lanczos", NONZERO_LAMBDA(Index i, const State& k) {
          const double of_last = k.last_length == 0 ? 0 : k.beta * (k.length / k.last_length);
          next_v[i] = Real(1 / k.product_size) * (q[i] - Real(k.alpha) * v[i] - Real(of_last) * next_v[i]);
        });
    c.precondition(next_v, next_z);
    steps.template sum<double>(
        "Nonzero::minres::beta",
        NONZERO_LAMBDA(Index i, const State&, double& vz) { vz += real_dot(next_v[i], next_z[i]); },
        NONZERO_LAMBDA(State & k, double vz) { k.add_column(vz, epsilon<Scalar>); });

    // next_w = (z / last_length - above last_w - beside w) / pivot;  d += step next_w
    // r = s^2 r - step s next_v / length
    steps.template sum<double>(
        "Nonzero::minres::step",
        NONZERO_LAMBDA(Index i, const State& k, double& rr) {
          next_w[i] =
              Real(1 / k.pivot) * (Real(1 / k.last_length) * z[i] - Real(k.above) * next_w[i] - Real(k.beside) * w[i]);
          d[i] += Real(k.step) * next_w[i];
          const double of_next = k.length == 0 ? 0 : k.step * k.s / k.length;
          residual[i] = Real(k.s * k.s) * residual[i] - Real(of_next) * next_v[i];
          rr += squared(weights != nullptr ? weights[i] * residual[i] : residual[i]);
        },
        NONZERO_LAMBDA(State & k, double rr) {
          if (k.reach(sqrt(rr))) k.require(k.beta > 0, Stop::breakdown);
        });
  });
}

template <class Scalar, class Exec, bool AsOnGpu>
inline constexpr Method<Scalar, Exec> minres_method{.run = minres<Scalar, Exec, AsOnGpu>,
                                                    .traits = {.is_hermitian = true}};

}  // namespace nonzero::detail

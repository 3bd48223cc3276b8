// Conjugate orthogonal conjugate gradients (van der Vorst and Melissen): CG whose products conjugate nothing. It is for
// an A and an M that equal their transposes, and need not be definite. For one column or several.
#pragma once

#include "solvers/column_steps.hpp"
#include "solvers/pivot.hpp"

namespace nonzero::detail {

template <class Scalar>
struct CocgSums {
  Pivot<Scalar> rz;
  double measured = 0;
};

template <class Scalar>
struct CocgState : Progress {
  using Wide = wide_t<Scalar>;

  Wide rho = 0, alpha = 0, beta = 0;

  /// alpha = rho / (p^T q)
  KOKKOS_FUNCTION void find_alpha(const Pivot<Scalar>& pq) {
    if (pq.is_sound(*this)) alpha = rho / pq.dot.value();
  }

  /// beta = (r^T z) / rho;  rho = r^T z
  KOKKOS_FUNCTION void find_beta(const CocgSums<Scalar>& sums) {
    const bool first = rho == Wide(0);
    if ((!first && !reach(sqrt(sums.measured))) || !sums.rz.is_sound(*this)) return;
    beta = first ? Wide(0) : sums.rz.dot.value() / rho;
    rho = sums.rz.dot.value();
  }
};

template <class Scalar, class Exec, class Steps>
std::vector<Progress> cocg_in(const Run<Scalar, Exec>& c) {
  using State = CocgState<Scalar>;
  Scalar *const d = c.d, *const r = c.r, *const p = c.new_vector(), *const q = c.new_vector();
  Scalar* const z = c.M != nullptr ? q : r;
  const Scalar* const weights = c.weights;
  const Steps steps(c);
  fill(c.exec, d, c.n * c.count, Scalar(0));
  fill(c.exec, p, c.n * c.count, Scalar(0));

  // A Pivot conjugates its first factor, which is undone here.
  const auto add_rho = NONZERO_LAMBDA(Index i, const State&, CocgSums<Scalar>& sums) {
    sums.rz.add(conjugate(r[i]), z[i]);
    sums.measured += squared(weights != nullptr ? weights[i] * r[i] : r[i]);
  };
  const auto add_curvature = NONZERO_LAMBDA(Index i, const State&, Pivot<Scalar>& sum) {
    sum.add(conjugate(p[i]), q[i]);
  };
  const auto take_rho = NONZERO_LAMBDA(State & k, const CocgSums<Scalar>& sums) { k.find_beta(sums); };
  const auto take_curvature = NONZERO_LAMBDA(State & k, const Pivot<Scalar>& sum) { k.find_alpha(sum); };
  const auto direction = NONZERO_LAMBDA(Index i, const State& k) { p[i] = z[i] + Scalar(k.beta) * p[i]; };
  const auto step = NONZERO_LAMBDA(Index i, const State& k) {
    d[i] += Scalar(k.alpha) * p[i];
    r[i] -= Scalar(k.alpha) * q[i];
  };
  const auto precondition = [&] {
    c.precondition(r, z);
    steps.template sum<CocgSums<Scalar>>("Nonzero::cocg::residual", add_rho, take_rho);
  };

  precondition();
  return steps.iterate([&](int) {
    steps.update("Nonzero::cocg::direction", direction);
    c.multiply(p, q);
    steps.template sum<Pivot<Scalar>>("Nonzero::cocg::curvature", add_curvature, take_curvature);
    steps.update("Nonzero::cocg::step", step);
    precondition();
  });
}

template <class Scalar, class Exec, bool AsOnGpu>
std::vector<Progress> cocg(const Run<Scalar, Exec>& c) {
  using State = CocgState<Scalar>;
  return c.count == 1 ? cocg_in<Scalar, Exec, Steps<Scalar, Exec, State, AsOnGpu>>(c)
                      : cocg_in<Scalar, Exec, ColumnSteps<Scalar, Exec, State>>(c);
}

template <class Scalar, class Exec, bool AsOnGpu>
inline constexpr Method<Scalar, Exec> cocg_method{
    .run = cocg<Scalar, Exec, AsOnGpu>,
    .traits = {.is_hermitian = true, .conjugates = false, .most_columns = most_columns}};

}  // namespace nonzero::detail

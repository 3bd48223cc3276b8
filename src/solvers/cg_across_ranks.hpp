// Conjugate gradients with one reduction an iteration, after Chronopoulos and Gear. It multiplies z, and gets q = A p
// and the curvature by recurrences. That takes two more vectors, and in single precision it converges later.
//
// Their curvature assumes that z is orthogonal to the last residual, which fails if M is rounded or not quite
// Hermitian. One more sum, z . q, makes it hold for any M.
#pragma once

#include "solvers/cg.hpp"

namespace nonzero::detail {

struct OneReductionSums {
  CgSums of_residual;
  double zq, zw;
};

struct OneReductionState : CgState {
  OneReductionSums own = {};  // of this rank, without zw
};

/// beta = (r . z) / rho;  rho = r . z;  alpha = rho / (z . w + 2 beta z . q + beta rho / alpha)
struct TakeAllSums {
  KOKKOS_FUNCTION void operator()(OneReductionState& s, const OneReductionSums& sums) const {
    TakeRho()(s, sums.of_residual);
    if (s.stop != Stop::not_yet) return;
    const double curvature = s.beta == 0 ? sums.zw : sums.zw + s.beta * (2 * sums.zq + s.rho / s.alpha);
    const bool cancelled = s.beta != 0 && sums.zw > 0 && magnitude(curvature) < 1e-12 * sums.zw;
    if (s.require(!cancelled, Stop::breakdown)) TakeCurvature()(s, curvature);
  }
};

template <class Scalar, class Exec, bool AsOnGpu>
Progress cg_with_one_reduction(const Run<Scalar, Exec>& c) {
  using State = OneReductionState;
  using Sums = OneReductionSums;
  using Real = real_t<Scalar>;
  Scalar *const d = c.d, *const r = c.r, *const p = c.new_vector(), *const q = c.new_vector(),
                *const w = c.new_vector();
  Scalar* const z = c.M != nullptr ? c.new_vector() : r;
  double* const partial_sums = c.workspace.template take<double>(most_partial_sums(c.exec, c.n));
  const Steps<Scalar, Exec, State, AsOnGpu> steps(c, State{{c.start}});
  for (Scalar* const vector : {d, p, q, w, c.M != nullptr ? z : w}) fill(c.exec, vector, c.n, Scalar(0));

  const Scalar* const diagonal = c.M != nullptr ? c.M->diagonal() : nullptr;
  const bool applies_m = c.M != nullptr && diagonal == nullptr, measure_z = c.measure_preconditioned;
  const auto keep_sums = NONZERO_LAMBDA(State & s, const Sums& sums) { s.own = sums; };
  const auto add_residual = NONZERO_LAMBDA(Index i, const State&, Sums& sums) {
    sums.of_residual.measured += squared(measure_z ? z[i] : r[i]);
    sums.of_residual.rz += real_dot(r[i], z[i]);
    sums.zq += real_dot(z[i], q[i]);
  };
  // p = z + beta p;  q = w + beta q;  d += alpha p;  r -= alpha q;  and with a diagonal M or none, z = M r and its sums
  const auto step = NONZERO_LAMBDA(Index i, const State& s, Sums& sums) {
    const Scalar pi = z[i] + Real(s.beta) * p[i], qi = w[i] + Real(s.beta) * q[i];
    const Scalar di = d[i] + Real(s.alpha) * pi, ri = r[i] - Real(s.alpha) * qi,
                 zi = diagonal != nullptr ? diagonal[i] * ri : ri;
    p[i] = pi;
    q[i] = qi;
    d[i] = di;
    r[i] = ri;
    if (diagonal != nullptr) z[i] = zi;
    sums.of_residual.measured += squared(measure_z ? zi : ri);
    sums.of_residual.rz += real_dot(ri, zi);
    sums.zq += real_dot(zi, qi);
  };
  const auto iteration = [&](int) {
    steps.template sum_on_this_rank<Sums>("Nonzero::cg::step", step, keep_sums);
    if (applies_m) {
      c.precondition(r, z);
      steps.template sum_on_this_rank<Sums>("Nonzero::cg::residual", add_residual, keep_sums);
    }
    // w = A z
    const Index parts = (*c.A)(c.exec, z, w, {.dots = partial_sums});
    steps.template sum<Sums>(
        "Nonzero::cg::reduce", parts + 1,
        NONZERO_LAMBDA(Index k, const State& s, Sums& sums) {
          if (k < parts) {
            sums.zw += partial_sums[k];
          } else {
            sums.of_residual = s.own.of_residual;
            sums.zq = s.own.zq;
          }
        },
        TakeAllSums());
  };
  iteration(0);  // with alpha 0, it only starts
  return steps.iterate(c.most_iterations, iteration);
}

}  // namespace nonzero::detail

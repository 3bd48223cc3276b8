// BiCGStab, preconditioned on the right.
#pragma once

#include <nonzero/core/vectors.hpp>

#include "solvers/pivot.hpp"
#include "solvers/steps.hpp"

namespace nonzero::detail {

template <class Scalar>
struct OmegaSums {
  Dot<Scalar> ts;
  Norm t;
  double ss = 0;
};

template <class Scalar>
struct ResidualSums {
  Pivot<Scalar> rho;
  double rr = 0;
};

template <class Scalar>
struct BiCgStabState : Progress {
  using Wide = wide_t<Scalar>;

  Wide rho = 0, alpha = 0, beta = 0, omega = 0;

  KOKKOS_FUNCTION void find_alpha(const Pivot<Scalar>& shadow_v) {
    if (shadow_v.is_sound(*this)) alpha = rho / shadow_v.dot.value();
  }

  KOKKOS_FUNCTION void find_omega(const OmegaSums<Scalar>& sums) {
    const double t = sums.t.value();
    if (!require(is_finite(t) && is_finite(sums.ss), Stop::not_finite)) return;
    omega = t == 0 || sqrt(sums.ss) <= target ? Wide(0) : sums.ts.value() / t / t;
  }

  KOKKOS_FUNCTION void find_beta(const ResidualSums<Scalar>& sums) {
    if (!reach(sqrt(sums.rr)) || !sums.rho.is_sound(*this) || !require(omega != Wide(0), Stop::breakdown)) return;
    beta = sums.rho.dot.value() / rho * (alpha / omega);
    rho = sums.rho.dot.value();
  }
};

template <class Scalar, class Exec, bool AsOnGpu>
std::vector<Progress> bicgstab(const Run<Scalar, Exec>& c) {
  using State = BiCgStabState<Scalar>;
  Scalar *const d = c.d, *const r = c.r, *const s = r;  // s takes r's place for half of each iteration
  Scalar *const shadow = c.new_vector(), *const p = c.new_vector(), *const v = c.new_vector(),
                *const t = c.new_vector();
  Scalar *const y = c.M != nullptr ? c.new_vector() : p, *const z = c.M != nullptr ? c.new_vector() : s;
  const Steps<Scalar, Exec, State, AsOnGpu> steps(c, State{c.starts[0], squared(c.starts[0].residual)});

  steps.update(
      "Nonzero::bicgstab::start", NONZERO_LAMBDA(Index i, const State&) {
        shadow[i] = r[i];
        d[i] = p[i] = v[i] = Scalar(0);
      });

  return steps.iterate([&](int) {
    steps.update(
        "Nonzero::bicgstab::direction",
        NONZERO_LAMBDA(Index i, const State& k) { p[i] = r[i] + Scalar(k.beta) * (p[i] - Scalar(k.omega) * v[i]); });

    // v = A M p;  alpha = rho / (shadow . v)
    c.precondition(p, y);
    c.multiply(y, v);
    steps.template sum<Pivot<Scalar>>(
        "Nonzero::bicgstab::alpha",
        NONZERO_LAMBDA(Index i, const State&, Pivot<Scalar>& sum) { sum.add(shadow[i], v[i]); },
        NONZERO_LAMBDA(State & k, const Pivot<Scalar>& sum) { k.find_alpha(sum); });

    steps.update(
        "Nonzero::bicgstab::half_step", NONZERO_LAMBDA(Index i, const State& k) { s[i] -= Scalar(k.alpha) * v[i]; });

    // t = A M s;  omega = (t . s) / (t . t)
    c.precondition(s, z);
    c.multiply(z, t);
    steps.template sum<OmegaSums<Scalar>>(
        "Nonzero::bicgstab::omega",
        NONZERO_LAMBDA(Index i, const State&, OmegaSums<Scalar>& sums) {
          sums.ts.add(t[i], s[i]);
          sums.t.add(t[i]);
          sums.ss += squared(s[i]);
        },
        NONZERO_LAMBDA(State & k, const OmegaSums<Scalar>& sums) { k.find_omega(sums); });

    steps.template sum<ResidualSums<Scalar>>(
        "Nonzero::bicgstab::step",
        NONZERO_LAMBDA(Index i, const State& k, ResidualSums<Scalar>& sums) {
          const Scalar ri = s[i] - Scalar(k.omega) * t[i];
          sums.rho.add(shadow[i], ri);
          sums.rr += squared(ri);
          d[i] += Scalar(k.alpha) * y[i] + Scalar(k.omega) * z[i];
          r[i] = ri;
        },
        NONZERO_LAMBDA(State & k, const ResidualSums<Scalar>& sums) { k.find_beta(sums); });
  });
}

template <class Scalar, class Exec, bool AsOnGpu>
inline constexpr Method<Scalar, Exec> bicgstab_method{.run = bicgstab<Scalar, Exec, AsOnGpu>};

}  // namespace nonzero::detail

// Preconditioned conjugate gradients. d += alpha p waits for the next change of p, which saves reading p again.

#include "core/instantiate.hpp"
#include "solvers/steps.hpp"

namespace nonzero::detail {
namespace {

struct CgSums {
  double measured, rz;
};

struct CgState : Progress {
  double rho = 0, alpha = 0, beta = 0;

  KOKKOS_FUNCTION void find_alpha(double pq) {
    alpha = 0;
    if (require(is_finite(pq), Stop::not_finite) && require(pq > 0, Stop::not_positive_definite)) alpha = rho / pq;
  }

  KOKKOS_FUNCTION void find_beta(const CgSums& sums) {
    const bool first = rho == 0;
    if (!first && !reach(sqrt(sums.measured))) {
      if (stop == Stop::not_finite) alpha = 0;
    } else if (require(is_finite(sums.rz), Stop::not_finite) && require(sums.rz > 0, Stop::not_positive_definite)) {
      beta = first ? 0 : sums.rz / rho;
      rho = sums.rz;
    }
  }
};

}  // namespace

template <class Scalar, class Exec>
Progress cg(const Cycle<Scalar, Exec>& c) {
  using Real = real_t<Scalar>;
  // A diagonal preconditioner is applied on the fly, and z = M r is never stored.
  const Scalar* const diagonal = c.M != nullptr ? c.M->diagonal() : nullptr;
  const bool stores_z = c.M != nullptr && diagonal == nullptr, measure_z = c.measure_preconditioned;
  Scalar *const d = c.d, *const r = c.r, *const p = c.new_vector(), *const q = c.new_vector();
  Scalar* const z = stores_z ? q : r;
  double* const partial_sums = c.workspace.template take<double>(most_partial_sums(c.exec, c.n));
  const Steps<Scalar, Exec, CgState> steps(c, CgState{c.start});

  const auto find_alpha = NONZERO_LAMBDA(CgState & s, double pq) { s.find_alpha(pq); };
  // r -= alpha q, unless that has been done;  beta = (r . z) / its last value
  const auto find_beta = [&](bool update_r, int terms_of_alpha = 0) {
    const auto body = NONZERO_LAMBDA(Index i, const CgState& s, CgSums& sums, Scalar ri, Scalar qi, Scalar mi) {
      if (update_r) r[i] = ri -= Real(s.alpha) * qi;
      const Scalar zi = stores_z ? qi : mi * ri;
      sums.measured += squared(measure_z ? zi : ri);
      sums.rz += real_dot(ri, zi);
    };
    steps.template sum<CgSums>(
        "Nonzero::cg::residual", c.n, reading<Scalar, 3>({r, update_r || stores_z ? q : nullptr, diagonal}, body),
        NONZERO_LAMBDA(CgState & s, const CgSums& sums) { s.find_beta(sums); },
        ShortSum<decltype(find_alpha)>{partial_sums, terms_of_alpha, find_alpha});
  };
  const auto new_direction = NONZERO_LAMBDA(Index i, const CgState& s, Scalar di, Scalar pi, Scalar zi, Scalar mi) {
    d[i] = di + Real(s.alpha) * pi;
    p[i] = mi * zi + Real(s.beta) * pi;
  };

  fill(c.exec, d, c.n, Scalar(0));
  fill(c.exec, p, c.n, Scalar(0));
  if (stores_z) c.precondition(r, z);
  find_beta(false);

  const CgState last = steps.iterate(c.most_iterations, [&](int) {
    steps.update("Nonzero::cg::direction", reading<Scalar, 4>({d, p, z, diagonal}, new_direction));

    // q = A p;  alpha = rho / (p . q)
    const Index partials = c.A->apply_with_dot(c.exec, p, q, partial_sums);
    if (!stores_z && steps.is_short(partials)) return find_beta(true, static_cast<int>(partials));
    steps.template sum<double>(
        "Nonzero::cg::curvature", partials > 0 ? partials : c.n,
        NONZERO_LAMBDA(Index i, const CgState&, double& pq) {
          pq += partials > 0 ? partial_sums[i] : real_dot(p[i], q[i]);
        },
        find_alpha);

    if (stores_z) {
      steps.update(
          "Nonzero::cg::step", NONZERO_LAMBDA(Index i, const CgState& s) { r[i] -= Real(s.alpha) * q[i]; });
      c.precondition(r, z);
    }
    find_beta(!stores_z);
  });

  const auto alpha = static_cast<Real>(last.alpha);
  for_each(
      "Nonzero::cg::last_step", c.exec, alpha == 0 ? 0 : c.n, NONZERO_LAMBDA(Index i) { d[i] += alpha * p[i]; });
  return last;
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template Progress cg(const Cycle<Scalar, Exec>&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail

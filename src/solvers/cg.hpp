// Preconditioned conjugate gradients.
#pragma once

#include "solvers/steps.hpp"

namespace nonzero::detail {

struct CgSums {
  double measured, rz;
};

struct CgState : Progress {
  double rho = 0, alpha = 0, beta = 0;
};

/// alpha = rho / (p . q)
struct TakeCurvature {
  KOKKOS_FUNCTION void operator()(CgState& s, double pq) const {
    const bool sound = s.require(is_finite(pq), Stop::not_finite) && s.require(pq > 0, Stop::not_positive_definite);
    s.alpha = sound ? s.rho / pq : 0;
  }
};

/// beta = (r . z) / rho;  rho = r . z
struct TakeRho {
  KOKKOS_FUNCTION void operator()(CgState& s, const CgSums& sums) const {
    const bool first = s.rho == 0;
    if (!first && !s.reach(sqrt(sums.measured))) {
      if (s.stop == Stop::not_finite) s.alpha = 0;
    } else if (s.require(is_finite(sums.rz), Stop::not_finite) && s.require(sums.rz > 0, Stop::not_positive_definite)) {
      s.beta = first ? 0 : sums.rz / s.rho;
      s.rho = sums.rz;
    }
  }
};

/// With a diagonal M or none, z = M r is never stored. A step then leaves its work to the next one's kernel, so that an
/// iteration has two kernels beside the product. Its functions are public because nvcc allows device lambdas nowhere
/// else.
template <class Scalar, class Exec, bool AsOnGpu>
class ConjugateGradients {
  using Real = real_t<Scalar>;

 public:
  static Progress run(const Run<Scalar, Exec>& c) {
    ConjugateGradients cg(c);
    cg.precondition_and_rho();
    const CgState last = cg.steps_.iterate(c.most_iterations, [&](int) {
      cg.direction();
      cg.product_and_curvature();
      cg.update_residual();
      cg.precondition_and_rho();
    });
    cg.last_step(last);
    return last;
  }

  /// d += alpha p;  p = z + beta p. The former belongs to the last iteration, and here saves reading p again.
  void direction() const {
    Scalar *const d = c_.d, *const p = p_;
    const auto body = NONZERO_LAMBDA(Index i, const CgState& s, Scalar di, Scalar pi, Scalar zi, Scalar mi) {
      d[i] = di + Real(s.alpha) * pi;
      p[i] = mi * zi + Real(s.beta) * pi;
    };
    steps_.update("Nonzero::cg::direction", reading<Scalar, 4>({d, p, stores_z_ ? q_ : c_.r, diagonal_}, body));
  }

  /// q = A p;  alpha = rho / (p . q)
  void product_and_curvature() {
    curvature_ = {partial_sums_, (*c_.A)(c_.exec, p_, q_, {.dots = partial_sums_})};
    if (stores_z_ || !steps_.is_short(curvature_))
      steps_.finish("Nonzero::cg::curvature", std::exchange(curvature_, {}));
  }

  /// r -= alpha q
  void update_residual() {
    Scalar *const r = c_.r, *const q = q_;
    const auto body = NONZERO_LAMBDA(Index i, const CgState& s) { r[i] -= Real(s.alpha) * q[i]; };
    if (stores_z_) steps_.update("Nonzero::cg::step", body);
    residual_is_due_ = !stores_z_;
  }

  /// z = M r;  beta = (r . z) / rho;  rho = r . z. A stored z takes the place of q.
  void precondition_and_rho() const {
    Scalar* const r = c_.r;
    const bool stores_z = stores_z_, due = residual_is_due_, measure_z = c_.measure_preconditioned;
    const auto body = NONZERO_LAMBDA(Index i, const CgState& s, CgSums& sums, Scalar ri, Scalar qi, Scalar mi) {
      if (due) r[i] = ri -= Real(s.alpha) * qi;
      const Scalar zi = stores_z ? qi : mi * ri;
      sums.measured += squared(measure_z ? zi : ri);
      sums.rz += real_dot(ri, zi);
    };
    if (stores_z) c_.precondition(r, q_);
    steps_.template sum<CgSums>("Nonzero::cg::residual", c_.n,
                                reading<Scalar, 3>({r, due || stores_z ? q_ : nullptr, diagonal_}, body), TakeRho(),
                                curvature_);
  }

  /// d += alpha p
  void last_step(const CgState& last) const {
    Scalar *const d = c_.d, *const p = p_;
    const auto alpha = static_cast<Real>(last.alpha);
    const auto body = NONZERO_LAMBDA(Index i) { d[i] += alpha * p[i]; };
    if (alpha != 0) for_each("Nonzero::cg::last_step", c_.exec, c_.n, body);
  }

 private:
  explicit ConjugateGradients(const Run<Scalar, Exec>& c)
      : c_(c),
        diagonal_(c.M != nullptr ? c.M->diagonal() : nullptr),
        stores_z_(c.M != nullptr && diagonal_ == nullptr),
        p_(c.new_vector()),
        q_(c.new_vector()),
        partial_sums_(c.workspace.template take<double>(most_partial_sums(c.exec, c.n))),
        steps_(c, CgState{c.start}) {
    fill(c.exec, c.d, c.n, Scalar(0));
    fill(c.exec, p_, c.n, Scalar(0));
  }

  const Run<Scalar, Exec>& c_;
  const Scalar* diagonal_;
  bool stores_z_;
  Scalar *p_, *q_;
  double* partial_sums_;
  Steps<Scalar, Exec, CgState, AsOnGpu> steps_;

  // What is left to `precondition_and_rho`.
  PartialSums<TakeCurvature> curvature_ = {};
  bool residual_is_due_ = false;
};

template <class Scalar, class Exec, bool AsOnGpu>
inline constexpr Method<Scalar, Exec> cg_method{.run = ConjugateGradients<Scalar, Exec, AsOnGpu>::run,
                                                .measures_preconditioned = true,
                                                .needs_definite = true,
                                                .shares_passes = true};

}  // namespace nonzero::detail

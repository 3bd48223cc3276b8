// Preconditioned conjugate gradients, for one column or several, on one rank or many.
#pragma once

#include "solvers/column_steps.hpp"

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

/// Without M, or with a diagonal one and one column, z = M r is never stored. A step then leaves its work to the next
/// one's kernel, so that an iteration has two kernels beside the product. Its functions are public because nvcc allows
/// device lambdas nowhere else.
template <class Scalar, class Exec, class Steps>
class ConjugateGradients {
  using Real = real_t<Scalar>;

 public:
  static std::vector<Progress> run(const Run<Scalar, Exec>& c) {
    ConjugateGradients cg(c);
    cg.precondition_and_rho();
    const std::vector<Progress> ends = cg.steps_.iterate([&](int) {
      cg.direction();
      cg.product_and_curvature();
      cg.update_residual();
      cg.precondition_and_rho();
    });
    cg.last_step();
    return ends;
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
    curvature_ = steps_.multiply("Nonzero::cg::curvature", p_, q_, TakeCurvature(), !stores_z_);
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
    const Scalar* const weights = c_.weights;
    const bool stores_z = stores_z_, due = residual_is_due_;
    const auto body = NONZERO_LAMBDA(Index i, const CgState& s, CgSums& sums, Scalar ri, Scalar qi, Scalar mi) {
      if (due) r[i] = ri -= Real(s.alpha) * qi;
      sums.measured += squared(weights != nullptr ? weights[i] * ri : ri);
      sums.rz += real_dot(ri, stores_z ? qi : mi * ri);
    };
    if (stores_z) c_.precondition(r, q_);
    steps_.template sum<CgSums>("Nonzero::cg::residual",
                                reading<Scalar, 3>({r, due || stores_z ? q_ : nullptr, diagonal_}, body), TakeRho(),
                                curvature_);
  }

  /// d += alpha p
  void last_step() const {
    Scalar *const d = c_.d, *const p = p_;
    steps_.update_at_end(
        "Nonzero::cg::last_step", NONZERO_LAMBDA(Index i, const CgState& s) {
          if (s.alpha != 0) d[i] += Real(s.alpha) * p[i];
        });
  }

 private:
  explicit ConjugateGradients(const Run<Scalar, Exec>& c)
      : c_(c),
        diagonal_(c.M != nullptr && c.count == 1 ? c.M->diagonal() : nullptr),
        stores_z_(c.M != nullptr && diagonal_ == nullptr),
        p_(c.new_vector()),
        q_(c.new_vector()),
        steps_(c) {
    fill(c.exec, c.d, c.n * c.count, Scalar(0));
    fill(c.exec, p_, c.n * c.count, Scalar(0));
  }

  const Run<Scalar, Exec>& c_;
  const Scalar* diagonal_;
  bool stores_z_;
  Scalar *p_, *q_;
  Steps steps_;

  // What is left to `precondition_and_rho`.
  PartialSums<TakeCurvature> curvature_ = {};
  bool residual_is_due_ = false;
};

template <class Scalar, class Exec, bool AsOnGpu>
std::vector<Progress> cg(const Run<Scalar, Exec>& c) {
  return c.count == 1 ? ConjugateGradients<Scalar, Exec, Steps<Scalar, Exec, CgState, AsOnGpu>>::run(c)
                      : ConjugateGradients<Scalar, Exec, ColumnSteps<Scalar, Exec, CgState>>::run(c);
}

template <class Scalar, class Exec, bool AsOnGpu>
inline constexpr Method<Scalar, Exec> cg_method{
    .run = cg<Scalar, Exec, AsOnGpu>,
    .traits = {.is_hermitian = true, .needs_definite = true, .most_columns = most_columns}};

}  // namespace nonzero::detail

// What a Krylov method does: one run from d = 0 towards A d = r. driver.cpp judges the result, and restarts.
#pragma once

#include <functional>
#include <nonzero/core/detail/linear_map.hpp>
#include <nonzero/core/detail/sums.hpp>

#include "solvers/workspace.hpp"

namespace nonzero::detail {

enum class Stop { not_yet, target_met, breakdown, not_positive_definite, not_finite };

/// The scalars that every method has.
struct Progress {
  double first_residual = 0, target = 0, residual = first_residual;
  int iterations = 0;
  Stop stop = Stop::not_yet;

  /// Counts an iteration that left this residual. Returns whether to go on.
  KOKKOS_FUNCTION bool reach(double norm) {
    if (!require(is_finite(norm), Stop::not_finite)) return false;
    residual = norm;
    ++iterations;
    return require(norm > target, Stop::target_met);
  }

  KOKKOS_FUNCTION bool require(bool condition, Stop otherwise) {
    if (!condition) stop = otherwise;
    return condition;
  }
};

template <class Scalar, class Exec>
struct Cycle {
  const Exec& exec;
  const Ranks* ranks;
  Index n;
  const LinearMap<Scalar, Exec>* A;
  const LinearMap<Scalar, Exec>* M;  // or null
  bool measure_preconditioned;       // only for cg; the others get M A in place of A

  Scalar* r;  // scaled so that the measured residual is near 1; the method overwrites it
  Scalar* d;
  Progress start;
  int most_iterations, restart;
  std::function<bool(const Progress&)> monitor;  // or empty
  Workspace<Exec>& workspace;

  Scalar* new_vector() const { return workspace.template take<Scalar>(n); }

  void multiply(const Scalar* x, Scalar* y) const { A->apply(exec, Scalar(1), x, Scalar(0), y); }

  /// Does nothing without M; the caller then takes x for y.
  void precondition(const Scalar* x, Scalar* y) const {
    if (M != nullptr) M->apply(exec, Scalar(1), x, Scalar(0), y);
  }
};

template <class Scalar, class Exec>
Progress cg(const Cycle<Scalar, Exec>& c);

template <class Scalar, class Exec>
Progress bicgstab(const Cycle<Scalar, Exec>& c);

template <class Scalar, class Exec>
Progress gmres(const Cycle<Scalar, Exec>& c);

}  // namespace nonzero::detail

// A Krylov method, as the driver sees it. It makes one run from d = 0 towards A d = r. driver.cpp judges the result,
// and restarts.
#pragma once

#include <functional>
#include <nonzero/core/detail/linear_map.hpp>
#include <nonzero/core/detail/sums.hpp>
#include <nonzero/solvers/solver.hpp>

#include "solvers/workspace.hpp"

namespace nonzero::detail {

enum class Stop { not_yet, target_met, basis_full, breakdown, not_positive_definite, not_finite };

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
struct Run {
  const Exec& exec;
  const Ranks* ranks;
  Index n;
  const LinearMap<Scalar, Exec>* A;
  const LinearMap<Scalar, Exec>* M;  // or null
  bool measure_preconditioned;

  Scalar* r;  // scaled so that the measured residual is near 1; the method overwrites it
  Scalar* d;
  Progress start;
  int most_iterations;
  const SolveOptions& options;
  double global_rows;
  std::function<bool(const Progress&)> monitor;  // or empty
  Workspace<Exec>& workspace;

  Scalar* new_vector() const { return workspace.template take<Scalar>(n); }

  void multiply(const Scalar* x, Scalar* y) const { (*A)(exec, x, y); }

  /// Does nothing without M; the caller then takes x for y.
  void precondition(const Scalar* x, Scalar* y) const {
    if (M != nullptr) (*M)(exec, x, y);
  }
};

template <class Scalar, class Exec>
struct Method {
  Progress (*run)(const Run<Scalar, Exec>&);
  /// It can measure M r itself. Any other gets M A for A, and no M.
  bool measures_preconditioned = false;
  /// Its residual never rises, so a run that gains nothing is the last.
  bool minimizes_residual = false;
  /// It takes the `definite()` form of M.
  bool needs_definite = false;
  /// Several right-hand sides go to CgColumns together, and not through `run` one by one.
  bool shares_passes = false;
};

// Each is compiled in the file of its name.
template <class Scalar, class Exec>
Method<Scalar, Exec> compiled_cg();
template <class Scalar, class Exec>
Method<Scalar, Exec> compiled_bicgstab();
template <class Scalar, class Exec>
Method<Scalar, Exec> compiled_gmres();
template <class Scalar, class Exec>
Method<Scalar, Exec> compiled_minres();

template <class Scalar, class Exec>
std::shared_ptr<SolverState<Scalar, Exec>> make_driver(const Method<Scalar, Exec>& method,
                                                       const MapPointer<Scalar, Exec>& A,
                                                       const std::optional<MapPointer<Scalar, Exec>>& M,
                                                       const SolveOptions& options);

}  // namespace nonzero::detail

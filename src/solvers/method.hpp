// A Krylov method, as the driver sees it. It makes one run from d = 0 towards A d = r. driver.cpp judges the result,
// and restarts.
#pragma once

#include <functional>
#include <nonzero/core/detail/linear_map.hpp>
#include <nonzero/core/detail/sums.hpp>
#include <nonzero/solvers/solver.hpp>

#include "solvers/judge.hpp"
#include "solvers/workspace.hpp"

namespace nonzero::detail {

/// Its vectors hold `count` columns side by side.
template <class Scalar, class Exec>
struct Run {
  const Exec& exec;
  const Ranks* ranks;
  Index n;
  int count;
  const LinearMap<Scalar, Exec>* A;
  const LinearMap<Scalar, Exec>* M;  // or null
  /// For a Hermitian method: it measures |weights .* r|. Null is 1.
  const Scalar* weights;

  Scalar* r;  // scaled so that the measured residual is near 1; the method overwrites it
  Scalar* d;
  std::vector<Progress> starts;  // one that has stopped is left alone
  const SolveOptions& options;
  double global_rows;
  std::function<bool(int column, const Progress&)> monitor;  // or empty
  Workspace<Exec>& workspace;

  Scalar* new_vector() const { return workspace.template take<Scalar>(n * count); }

  void multiply(const Scalar* x, Scalar* y) const { apply(*A, x, y); }

  /// Does nothing without M; the caller then takes x for y.
  void precondition(const Scalar* x, Scalar* y) const {
    if (M != nullptr) apply(*M, x, y);
  }

  void apply(const LinearMap<Scalar, Exec>& map, const Scalar* x, Scalar* y) const {
    map.apply(exec, Op::none, side_by_side(x, n, count), {}, side_by_side(y, n, count));
  }
};

template <class Scalar, class Exec>
struct Method {
  /// Returns where each column has stopped.
  std::vector<Progress> (*run)(const Run<Scalar, Exec>&);
  MethodTraits traits = {};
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
Method<Scalar, Exec> compiled_cocg();

/// Calls `visit` with each method's name, and a function that fills in a Method of any scalar and space.
template <class Visit>
void for_each_method(const Visit& visit) {
  visit("cg", []<class Scalar, class Exec>(Method<Scalar, Exec>& m) { m = compiled_cg<Scalar, Exec>(); });
  visit("bicgstab", []<class Scalar, class Exec>(Method<Scalar, Exec>& m) { m = compiled_bicgstab<Scalar, Exec>(); });
  visit("gmres", []<class Scalar, class Exec>(Method<Scalar, Exec>& m) { m = compiled_gmres<Scalar, Exec>(); });
  visit("minres", []<class Scalar, class Exec>(Method<Scalar, Exec>& m) { m = compiled_minres<Scalar, Exec>(); });
  visit("cocg", []<class Scalar, class Exec>(Method<Scalar, Exec>& m) { m = compiled_cocg<Scalar, Exec>(); });
}

template <class Scalar, class Exec>
std::shared_ptr<SolverState<Scalar, Exec>> make_driver(const Method<Scalar, Exec>& method,
                                                       const MapPointer<Scalar, Exec>& A,
                                                       const std::optional<MapPointer<Scalar, Exec>>& M,
                                                       const SolveOptions& options);

}  // namespace nonzero::detail

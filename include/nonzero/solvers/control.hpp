// When a solve stops, and what it says afterwards.
#pragma once

#include <functional>
#include <iosfwd>

namespace nonzero {

/// The residual is that of the method's recurrence. Where rows differ much in size, they are weighted in it.
struct Iteration {
  int number;  ///< 0 for the initial guess
  double residual, relative_residual;
  int column = 0;  ///< of b
};

/// Returns whether to go on.
using Monitor = std::function<bool(const Iteration&)>;

/// Prints a table to `stream`, which must outlive the monitor.
Monitor print_residuals(std::ostream& stream);

/// A solve has converged when |b - A x| <= max(rtol |b|, atol), in the Euclidean norm, and rows of another size than
/// the rest, such as a penalty's or a multiplier's, hide no others. What rounding does not allow is not demanded.
struct SolveOptions {
  double rtol = 1e-8;
  double atol = 0;
  int max_iterations = 1000;
  /// The iterations after which Gmres starts anew.
  int restart = 30;
  /// Makes the host wait for each iteration.
  Monitor monitor = {};
};

enum class SolveStatus {
  converged,
  iteration_limit,
  stagnation,  ///< the residual no longer falls, and the answer is not known to be right
  breakdown,
  not_positive_definite,  ///< Cg found that A or the preconditioner is not, or Minres the latter
  not_finite,
  stopped  ///< by the monitor
};

/// "converged", "iteration limit" and so on.
const char* to_string(SolveStatus status);

struct [[nodiscard]] SolveResult {
  SolveStatus status = SolveStatus::iteration_limit;
  int iterations = 0;
  /// |b - A x| / |b|, recomputed from the x that is returned; 0 if b is 0.
  double relative_residual = 0;
  /// The likely cause of a failure, and what to try; or "". It lives as long as the program.
  const char* cause = "";

  bool converged() const { return status == SolveStatus::converged; }
};

namespace detail {

/// Refuses options that are out of range, in the name of `function`.
void check(const char* function, const SolveOptions& options);

}  // namespace detail
}  // namespace nonzero

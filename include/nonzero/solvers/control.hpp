// When a solve stops, and what it says afterwards.
#pragma once

#include <functional>
#include <iosfwd>
#include <nonzero/core/detail/option_table.hpp>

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

/// A solve has converged when `|b - A x| <= max(rtol |b|, atol)`, in the Euclidean norm, and rows of another size than
/// the rest, such as a penalty's or a multiplier's, hide no others. What rounding does not allow is not demanded.
struct SolveOptions {
  /// The tolerance relative to `|b|`.
  double rtol = 1e-8;
  /// The tolerance in the units of `b`.
  double atol = 0;
  /// For each column of `b`.
  int max_iterations = 1000;
  /// The iterations after which `Gmres` starts anew.
  int restart = 30;
  /// A `bool(const Iteration&)` that is called from iteration 0; `false` stops the solve. It makes the host wait for
  /// each iteration. `print_residuals(std::cout)` prints a table.
  Monitor monitor = {};

  friend detail::OptionTable table_of(SolveOptions& o) {
    using detail::Holds, detail::Interval;
    return {"Solver",
            {{"rtol", o.rtol, Interval::at_least(0), Holds::smallest},
             {"atol", o.atol, Interval::at_least(0), Holds::smallest},
             {"max_iterations", o.max_iterations, Interval::at_least(0)},
             {"restart", o.restart, Interval::at_least(1)},
             {"monitor", o.monitor}}};
  }
};

/// A pair has converged when `|K x - lambda M x| <= max(rtol |lambda|, atol) |M x|`, both as it stands and with each
/// row in its own units; or when rounding allows no more. For an eigenvalue of 0, the smallest other one takes the
/// place of `|lambda|`.
struct EigenOptions {
  /// The tolerance relative to each eigenvalue.
  double rtol = 1e-6;
  /// The tolerance in the units of the eigenvalues.
  double atol = 0;
  /// An iteration serves all modes.
  int max_iterations = 1000;
  /// It finds the eigenvalues that are nearest to this. That is fastest with a `Direct` of `K - near M`. Not given: the
  /// smallest.
  std::optional<double> near = {};

  friend detail::OptionTable table_of(EigenOptions& o) {
    using detail::Holds, detail::Interval;
    return {"Lobpcg",
            {{"rtol", o.rtol, Interval::at_least(0), Holds::smallest},
             {"atol", o.atol, Interval::at_least(0), Holds::smallest},
             {"max_iterations", o.max_iterations, Interval::at_least(0)},
             {"near", o.near}}};
  }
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

/// The names of the Krylov methods.
std::vector<std::string_view> method_names();

/// Takes text such as "gmres restart=50". Sets the options in `table`, and returns the name as `method_names` has it.
std::string_view choose_method(std::string_view text, const OptionTable& table);

}  // namespace detail
}  // namespace nonzero

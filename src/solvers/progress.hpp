// How far one run of a method has come, for one right-hand side.
#pragma once

#include <nonzero/core/detail/scalar.hpp>

namespace nonzero::detail {

/// `halted` is by the limit or the monitor.
enum class Stop { not_yet, target_met, halted, basis_full, breakdown, not_positive_definite, not_finite };

/// The residual of CG swings by less.
inline constexpr double clear_rise = 1e3;

/// The scalars that every method has. Its residuals are those of its recurrence.
struct Progress {
  double first_residual = 0, target = 0;
  int most_iterations = 0;
  Stop stop = Stop::not_yet;
  double residual = first_residual, least_residual = first_residual;
  int iterations = 0, best_iteration = 0;
  /// The best one when the residual first rose clearly, or 0. A recurrence may claim anything after a large rise.
  int best_before_rise = 0;
  double least_before_rise = 0;

  /// Counts an iteration that left this residual. Returns whether to go on.
  KOKKOS_FUNCTION bool reach(double norm) {
    if (!require(is_finite(norm), Stop::not_finite)) return false;
    residual = norm;
    ++iterations;
    if (norm < least_residual) {
      least_residual = norm;
      best_iteration = iterations;
    } else if (best_before_rise == 0 && norm > clear_rise * least_residual) {
      best_before_rise = best_iteration;
      least_before_rise = least_residual;
    }
    return require(norm > target, Stop::target_met);
  }

  KOKKOS_FUNCTION bool require(bool condition, Stop otherwise) {
    if (!condition) stop = otherwise;
    return condition;
  }
};

}  // namespace nonzero::detail

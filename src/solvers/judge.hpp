// Decides, from the true residuals of one right-hand side alone, whether a method makes another run, and why not.
// A run sees the residual divided by a power of two, so the units of b change nothing, not even the rounding.
#pragma once

#include <algorithm>
#include <optional>

#include "solvers/method.hpp"

namespace nonzero::detail {

/// A power of two near `norm`, whose inverse is one too.
inline double unit_of(double norm) { return std::ldexp(1.0, std::clamp(std::ilogb(norm), -1000, 1000)); }

/// The norm of b - A x, and the one that the tolerances apply to.
struct Residual {
  double plain, measured;
};

class Judge {
 public:
  struct Rules {
    const SolveOptions& options;
    const Ranks* ranks;
    double epsilon;
    bool minimizes_residual;
    int column;
  };

  /// With the residuals of x = 0 and of the guess. If b is 0, the caller sets x to 0.
  Judge(const Rules& rules, const Residual& of_zero, const Residual& of_guess)
      : rules_(rules),
        of_zero_(of_zero),
        now_(of_guess),
        tolerance_(std::max(rules.options.rtol * of_zero.measured, rules.options.atol)) {
    if (of_zero.plain == 0) {
      status_ = SolveStatus::converged;
    } else if (!is_finite(now_.measured) || !is_finite(of_zero.measured)) {
      status_ = SolveStatus::not_finite;
    } else if (of_zero.measured == 0) {
      status_ = SolveStatus::breakdown;  // M is singular, and hides b
    } else {
      if (rules.options.monitor) watch(0, now_.measured);
      status_ = verdict(HUGE_VAL);
    }
  }

  bool is_done() const { return status_.has_value(); }
  SolveResult result() const {
    return {status_.value_or(SolveStatus::iteration_limit), iterations_,
            of_zero_.plain == 0 ? 0 : now_.plain / of_zero_.plain};
  }

  // Of the next run.

  double unit() const { return unit_of(now_.measured); }
  int iterations_left() const { return rules_.options.max_iterations - iterations_; }

  /// A recurrence says nothing below the rounding of its first residual. After one that claimed too much, ask for a
  /// clear but modest gain: if that does not show in the true residual, the floor is reached.
  Progress start() const {
    const double ratio = tolerance_ / now_.measured, first = now_.measured / unit();
    return {first,
            first * (last_.stop == Stop::target_met ? std::clamp(ratio, 1e-3, 0.25) : std::max(ratio, rules_.epsilon))};
  }

  /// Empty without one.
  std::function<bool(const Progress&)> monitor() {
    if (!rules_.options.monitor) return {};
    return [this](const Progress& run) { return watch(iterations_ + run.iterations, run.residual * unit()); };
  }

  /// Takes the end of a run, and the residual of its iterate. Returns whether to keep that.
  bool accept(const Progress& run, const Residual& next) {
    if (!is_finite(next.measured)) {
      status_ = SolveStatus::not_finite;
      return false;
    }
    last_ = run;
    iterations_ += run.iterations;
    status_ = verdict(std::exchange(now_, next).measured);
    return true;
  }

 private:
  /// All ranks stop when one's monitor says so.
  bool watch(int number, double residual) {
    together(rules_.ranks, [&] {
      wanted_ = rules_.options.monitor({number, residual, residual / of_zero_.measured, rules_.column});
    });
    double objections = wanted_ ? 0 : 1;
    if (rules_.ranks != nullptr) rules_.ranks->sum(&objections, 1);
    wanted_ = objections == 0;
    return wanted_;
  }

  std::optional<SolveStatus> verdict(double before) const {
    if (now_.measured <= tolerance_)
      return now_.measured == 0 && now_.plain > 0 ? SolveStatus::breakdown : SolveStatus::converged;  // M may hide it
    if (!wanted_) return SolveStatus::stopped;
    if (const auto failure = failure_of_last_run(now_.measured / before)) return failure;
    if (iterations_left() == 0) return SolveStatus::iteration_limit;
    return std::nullopt;
  }

  /// It changed the true residual by `factor`. A breakdown is cured by a restart.
  std::optional<SolveStatus> failure_of_last_run(double factor) const {
    const bool no_gain = rules_.minimizes_residual && factor >= 1;
    switch (last_.stop) {
      case Stop::not_finite:
        return SolveStatus::not_finite;
      case Stop::not_positive_definite:
        return SolveStatus::not_positive_definite;
      case Stop::breakdown:
        if (last_.iterations == 0 || no_gain) return SolveStatus::breakdown;
        break;
      case Stop::target_met:
        if (last_.target <= 0.25 * last_.first_residual && factor > 0.7) return SolveStatus::stagnation;
        break;
      case Stop::basis_full:
        if (no_gain) return SolveStatus::stagnation;
        break;
      case Stop::not_yet:
        break;
    }
    return std::nullopt;
  }

  Rules rules_;
  Residual of_zero_, now_;
  double tolerance_;
  Progress last_ = {};
  int iterations_ = 0;
  bool wanted_ = true;
  std::optional<SolveStatus> status_;
};

}  // namespace nonzero::detail

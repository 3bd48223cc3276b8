// Decides, from the true residuals of one right-hand side alone, whether a method makes another run, which iterate is
// the answer, and why a solve has failed.
#pragma once

#include <nonzero/core/detail/ranks.hpp>
#include <nonzero/solvers/control.hpp>
#include <optional>

#include "solvers/progress.hpp"
#include "solvers/stopping.hpp"

namespace nonzero::detail {

/// The right-hand sides that a method may take at once. More gain nothing.
inline constexpr int most_columns = 16;

/// What the driver has to know of a method.
struct MethodTraits {
  /// It is for a Hermitian A, takes the `definite()` form of M, and weights its own measure of the residual. Any other
  /// method gets a system whose rows are weighted.
  bool is_hermitian = false;
  /// Its residual never rises, so a run that gains nothing is the last.
  bool minimizes_residual = false;
  /// A must be positive definite too.
  bool needs_definite = false;
  /// False for a Hermitian method whose products conjugate nothing. Its A and M equal their plain transposes.
  bool conjugates = true;
  /// The right-hand sides that share a run.
  int most_columns = 1;
};

/// A run sees the residual divided by a power of two, so the units of b change nothing, not even the rounding.
struct RunPlan {
  Progress start = {.stop = Stop::halted};
  double unit = 0;
  PerTier factors = {};  // of the residual; 0 leaves a tier out
  PerTier weights = {};  // of the run's norm; empty for the plain one
};

class Judge {
 public:
  struct Rules {
    const SolveOptions& options;
    const Ranks* ranks;
    const Tiers& tiers;
    const MethodTraits& method;
    double epsilon;
    int column;
  };

  /// With the norms of b and of the guess. If b is 0, the caller sets x to 0.
  Judge(const Rules& rules, const PerTier& b, const Norms& guess);

  bool is_done() const { return status_.has_value() && replay_ == 0; }
  bool has_converged() const { return status_ == SolveStatus::converged; }
  SolveResult result() const;

  /// Of the next run, which for a judge that is done has stopped already.
  RunPlan plan();

  /// Tells the monitor of an iteration. Returns whether to go on.
  bool watch(const Progress& run);

  struct Ruling {
    bool is_answer = false;   // so far
    bool advances = true;     // any next run starts from it
    bool overshoots = false;  // the solve has failed, and only a part of the step could improve on the guess
  };
  /// On the iterate that the planned run has led to.
  Ruling hear(const Progress& run, const Norms& next);

  /// After a failure: whether this iterate is the best so far.
  bool takes_as_answer(const Norms& next);

  /// Judges an iterate that had converged again, on finer tiers.
  void reopen(const PerTier& b, const Norms& now);

 private:
  bool tell_monitor(int number, double residual);
  double measured(const PerTier& r) const;
  bool is_better(const Norms& next) const;
  bool has_passed_better(const Progress& run, const Norms& next) const;
  bool was_better_before_rise(const Progress& run, const Norms& next) const;
  bool is_met_by_chance(const Progress& run, const Norms& next) const;
  Ruling rule_on(const Norms& next);
  void rule_without_run(const Norms& now);
  bool blames_weights() const;
  std::optional<SolveStatus> verdict(const Progress& run, const Norms& next, double factor) const;
  std::optional<SolveStatus> failure_of(const Progress& run, double factor) const;
  const char* likely_cause(const Progress& run, const Norms& next) const;

  Rules rules_;
  StoppingTest test_;
  Norms now_, answer_;
  double residual_of_guess_;
  int iterations_ = 0;
  bool wanted_ = true;
  /// Weights rest on a guess at the answer. Once they have made a method fail, the plain test is met without them
  /// first.
  bool distrusts_weights_ = false;
  bool has_gone_back_ = false;  // from the end of a run to its best iterate before a rise
  std::optional<SolveStatus> status_;
  const char* cause_ = "";

  // Of the last run.
  PerTier weights_;
  double monitors_unit_ = 1;
  bool met_its_target_ = false, claimed_too_much_ = false, has_stalled_ = false;
  /// That run is made again with so many iterations, for a better iterate that it has passed.
  int replay_ = 0;
};

}  // namespace nonzero::detail

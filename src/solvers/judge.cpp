#include "solvers/judge.hpp"

#include <algorithm>
#include <cmath>

namespace nonzero::detail {
namespace {

/// A power of two near `norm`, whose inverse is one too.
double unit_of(double norm) { return std::ldexp(1.0, std::clamp(std::ilogb(norm), -1000, 1000)); }

// After a recurrence has claimed too much, the next run is asked for a clear but modest gain. If the true residual
// does not follow, it never will.
constexpr double least_gain = 0.25, most_gain = 1e-3, no_gain = 0.7;

/// A cycle of Gmres that leaves more of the residual would need tens of thousands of iterations.
constexpr double stalled_cycle = 0.99;

/// A true residual within this factor of the recurrence's bears it out.
constexpr double agreement = 2;

/// Where to stop a run that is repeated because it went past its best iterate.
int earlier_stop(const Progress& run) {
  return run.best_iteration < run.iterations ? run.best_iteration : std::max(run.iterations / 2, run.best_before_rise);
}

namespace causes {
constexpr const char* bad_input = "b, the guess or A holds a NaN or an infinity";
constexpr const char* bad_step =
    "the operator or the preconditioner gave a NaN or an infinity, or A is singular and x has overflowed";
constexpr const char* singular =
    "A seems to be singular, with a b outside its range: see that each body is held, or that its loads balance";
constexpr const char* saddle =
    "A has zeros or both signs on its diagonal: for constraints, use Gmres or Minres with SaddlePoint";
constexpr const char* indefinite =
    "A or the preconditioner is not positive definite: A may be singular, as for a body that is not held; if it is "
    "indefinite or unsymmetric, use Gmres";
constexpr const char* indefinite_preconditioner = "the preconditioner is not positive definite: use Gmres";
constexpr const char* short_restart =
    "a whole cycle of Gmres gained next to nothing: raise restart, or use a stronger preconditioner; or A is singular";
constexpr const char* breakdown = "the method divided by zero: use Gmres; or A is singular";
constexpr const char* inexact =
    "the true residual does not follow the method's: A is too ill-conditioned for this precision, or not linear";
constexpr const char* unsymmetric =
    "A is unsymmetric: use Gmres or BiCgStab, or Cocg if it is complex and equals its transpose; if rows were replaced "
    "to fix dofs, give the whole A to Constrained";
constexpr const char* unsymmetric_preconditioner =
    "the true residual does not follow the method's: the preconditioner may be unsymmetric, which needs Gmres";
constexpr const char* passed_best =
    "the residual rose again after its least: A may be singular, with a b that is not exactly in its range";
constexpr const char* slow = "the residual falls too slowly: use a stronger preconditioner, or raise max_iterations";
}  // namespace causes

}  // namespace

Judge::Judge(const Rules& rules, const PerTier& b, const Norms& guess)
    : rules_(rules),
      test_(rules.tiers, rules.options.rtol, rules.options.atol, rules.epsilon, b, guess.x),
      now_(guess),
      answer_(guess),
      residual_of_guess_(guess.residual()) {
  if (test_.norm_of_b() == 0) {
    status_ = SolveStatus::converged;
  } else if (!guess.are_finite() || !std::isfinite(test_.norm_of_b())) {
    status_ = SolveStatus::not_finite;
    cause_ = causes::bad_input;
  } else {
    tell_monitor(0, guess.residual());
    rule_without_run(guess);
  }
}

SolveResult Judge::result() const {
  return {status_.value_or(SolveStatus::iteration_limit), iterations_,
          test_.norm_of_b() == 0 ? 0 : answer_.residual() / test_.norm_of_b(), cause_};
}

double Judge::measured(const PerTier& r) const {
  PerTier weighted = r;
  for (std::size_t tier = 0; tier < weights_.size(); ++tier) weighted[tier] *= weights_[tier];
  return norm_of(weighted);
}

RunPlan Judge::plan() {
  if (is_done()) return {};
  if (replay_ == 0) {
    const bool is_plain = distrusts_weights_ && now_.residual() > test_.tolerance() && !met_its_target_;
    weights_ = is_plain ? PerTier() : test_.weights(now_, !rules_.method.is_hermitian);
  }

  // What rounding leaves in the rows of a penalty would still outweigh all else in the method's own sums.
  const int count = rules_.tiers.count();
  PerTier seen = now_.r;
  for (int tier = 0; tier < count && !weights_.empty(); ++tier) {
    if (test_.is_exhausted(now_, tier)) seen[tier] = 0;
  }
  if (norm_of(seen) == 0) seen = now_.r;

  RunPlan plan{.unit = unit_of(norm_of(seen)), .weights = weights_};
  for (int tier = 0; tier < count; ++tier) plan.factors.push_back(seen[tier] == 0 ? 0 : 1 / plan.unit);
  monitors_unit_ = unit_of(measured(seen));
  const double widest = rules_.epsilon > epsilon<double> ? 1e30 : 1e250;  // they are stored in the solver's scalar
  for (double& weight : plan.weights) weight = std::clamp(weight * (plan.unit / monitors_unit_), 1 / widest, widest);

  // A recurrence says nothing below the rounding of its first residual.
  const double first = measured(seen) / monitors_unit_, wanted = test_.tolerance() / measured(seen);
  const double gain =
      claimed_too_much_ || wanted >= 1 ? std::clamp(wanted, most_gain, least_gain) : std::max(wanted, rules_.epsilon);
  plan.start = {first, first * gain, replay_ > 0 ? replay_ : rules_.options.max_iterations - iterations_};
  return plan;
}

bool Judge::watch(const Progress& run) {
  return replay_ > 0 || tell_monitor(iterations_ + run.iterations, run.residual * monitors_unit_);
}

/// All ranks stop when one's monitor says so.
bool Judge::tell_monitor(int number, double residual) {
  if (!rules_.options.monitor) return true;
  together(rules_.ranks, [&] {
    wanted_ = rules_.options.monitor({number, residual, residual / test_.norm_of_b(), rules_.column});
  });
  double objections = wanted_ ? 0 : 1;
  if (rules_.ranks != nullptr) rules_.ranks->sum(&objections, 1);
  wanted_ = objections == 0;
  return wanted_;
}

/// The residual of an x that drowns b is small only by chance.
bool Judge::is_better(const Norms& next) const {
  return measured(next.r) < measured(answer_.r) && next.residual() <= residual_of_guess_ && !test_.drowns_b(next);
}

/// Whether the run has been through a better iterate than its last.
bool Judge::has_passed_better(const Progress& run, const Norms& next) const {
  return !next.are_finite() || measured(next.r) / monitors_unit_ > agreement * run.least_residual ||
         test_.drowns_b(next);
}

/// Whether the run has risen clearly, and ended worse than it was before that.
bool Judge::was_better_before_rise(const Progress& run, const Norms& next) const {
  return run.best_before_rise > 0 && measured(next.r) / monitors_unit_ > agreement * run.least_before_rise;
}

bool Judge::takes_as_answer(const Norms& next) {
  if (!next.are_finite()) return false;
  const bool is_final = status_ == SolveStatus::converged || status_ == SolveStatus::stopped;
  if (!is_final && !is_better(next)) return false;
  answer_ = next;
  return true;
}

Judge::Ruling Judge::rule_on(const Norms& next) {
  const bool is_answer = takes_as_answer(next);
  const bool is_at_guess = !is_answer && answer_.residual() == residual_of_guess_;
  return {.is_answer = is_answer,
          .advances = replay_ == 0,
          .overshoots = is_at_guess && is_done() && next.are_finite() && next.residual() > residual_of_guess_};
}

bool Judge::blames_weights() const {
  return (status_ == SolveStatus::stagnation || status_ == SolveStatus::breakdown) && !rules_.method.is_hermitian &&
         !weights_.empty() && !distrusts_weights_ && now_.residual() > test_.tolerance() &&
         iterations_ < rules_.options.max_iterations;
}

Judge::Ruling Judge::hear(const Progress& run, const Norms& next) {
  if (is_done()) return {};
  if (replay_ > 0 && !status_) {
    replay_ = 0;
    met_its_target_ = claimed_too_much_ = has_gone_back_ = true;
    now_ = next;
    return rule_on(next);
  }
  if (replay_ > 0) {
    replay_ = has_passed_better(run, next) ? earlier_stop(run) : 0;
    return rule_on(next);
  }

  iterations_ += run.iterations;
  if (run.stop == Stop::basis_full) has_stalled_ = run.residual > stalled_cycle * run.first_residual;
  status_ = next.are_finite() ? verdict(run, next, measured(next.r) / measured(now_.r)) : SolveStatus::not_finite;
  if (blames_weights()) {
    distrusts_weights_ = true;
    met_its_target_ = claimed_too_much_ = false;
    status_.reset();
    return {.is_answer = takes_as_answer(next), .advances = false};
  }
  const bool has_failed = status_ && status_ != SolveStatus::converged && status_ != SolveStatus::stopped;
  if (has_failed) {
    cause_ = likely_cause(run, next);
    if (has_passed_better(run, next) && run.stop != Stop::not_finite) replay_ = earlier_stop(run);
  } else if (!status_ && !has_gone_back_ && run.stop == Stop::target_met && was_better_before_rise(run, next)) {
    replay_ = run.best_before_rise;  // and go on from there
  } else {
    met_its_target_ = run.stop == Stop::target_met;
    claimed_too_much_ = met_its_target_ && measured(next.r) > test_.tolerance();
    now_ = next;
  }
  return rule_on(next);
}

void Judge::reopen(const PerTier& b, const Norms& now) {
  if (!has_converged() || test_.norm_of_b() == 0) return;
  const SolveOptions& options = rules_.options;
  test_ = StoppingTest(rules_.tiers, options.rtol, options.atol, rules_.epsilon, b, PerTier(b.size()));
  now_ = answer_ = now;
  residual_of_guess_ = std::max(residual_of_guess_, test_.tolerance());
  weights_.clear();
  met_its_target_ = claimed_too_much_ = false;
  rule_without_run(now);
}

void Judge::rule_without_run(const Norms& now) {
  status_ = verdict({}, now, 0);
  if (status_ == SolveStatus::iteration_limit) cause_ = causes::slow;
  if (status_ == SolveStatus::breakdown) cause_ = causes::singular;
}

/// Only a residual that is lower than the run expected is suspect, since the question costs products with A.
bool Judge::is_met_by_chance(const Progress& run, const Norms& next) const {
  return agreement * measured(next.r) / monitors_unit_ <= run.residual && test_.absorbs_b(next);
}

/// The run has changed the true residual by `factor`.
std::optional<SolveStatus> Judge::verdict(const Progress& run, const Norms& next, double factor) const {
  if (test_.is_met(next)) return is_met_by_chance(run, next) ? SolveStatus::breakdown : SolveStatus::converged;
  if (!wanted_) return SolveStatus::stopped;
  if (const auto failure = failure_of(run, factor)) {
    const bool was_sound = failure == SolveStatus::stagnation && run.residual <= least_gain * run.first_residual;
    return was_sound && test_.is_at_floor(next) ? SolveStatus::converged : *failure;
  }
  if (iterations_ >= rules_.options.max_iterations) return SolveStatus::iteration_limit;
  return std::nullopt;
}

/// A breakdown is cured by a restart. That of Cocg on a singular matrix would come again and again, with no gain.
std::optional<SolveStatus> Judge::failure_of(const Progress& run, double factor) const {
  switch (run.stop) {
    case Stop::not_finite:
      return SolveStatus::not_finite;
    case Stop::not_positive_definite:
      return SolveStatus::not_positive_definite;
    case Stop::breakdown:
      if (run.iterations == 0 || ((rules_.method.minimizes_residual || !rules_.method.conjugates) && factor >= 1))
        return SolveStatus::breakdown;
      break;
    case Stop::target_met:
      if (run.target <= least_gain * run.first_residual && factor > no_gain) return SolveStatus::stagnation;
      break;
    case Stop::basis_full:
      if (factor >= 1) return SolveStatus::stagnation;
      break;
    case Stop::not_yet:
    case Stop::halted:
      break;
  }
  return std::nullopt;
}

const char* Judge::likely_cause(const Progress& run, const Norms& next) const {
  constexpr int few_iterations = 50;  // as of a solver that preconditions another, which is spared the probes
  const MethodTraits& method = rules_.method;
  if (status_ == SolveStatus::not_finite) return causes::bad_step;
  const bool was_cut_short = status_ == SolveStatus::iteration_limit && iterations_ < few_iterations;
  if (method.is_hermitian && !was_cut_short && rules_.tiers.is_unsymmetric(method.conjugates))
    return causes::unsymmetric;
  if (status_ == SolveStatus::not_positive_definite && !method.needs_definite) return causes::indefinite_preconditioner;
  if (method.needs_definite && rules_.tiers.is_indefinite()) return causes::saddle;
  if (test_.drowns_b(next)) return causes::singular;
  const bool ends_high = run.residual > clear_rise * run.least_residual || was_better_before_rise(run, next);
  if (has_gone_back_ || (run.least_residual < run.first_residual / clear_rise && ends_high)) return causes::passed_best;
  if (status_ == SolveStatus::not_positive_definite) return causes::indefinite;
  if (status_ == SolveStatus::breakdown)
    return method.minimizes_residual || (method.is_hermitian && method.conjugates) ? causes::singular
                                                                                   : causes::breakdown;
  if (has_stalled_ || (run.stop == Stop::basis_full && status_ == SolveStatus::stagnation))
    return causes::short_restart;
  if (status_ == SolveStatus::iteration_limit) return causes::slow;
  return method.is_hermitian && !test_.is_near_rounding(next) ? causes::unsymmetric_preconditioner : causes::inexact;
}

}  // namespace nonzero::detail

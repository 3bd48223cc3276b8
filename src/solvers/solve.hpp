// One solve of a system whose tiers are known: runs of the method, with a judge for each column.
#pragma once

#include "solvers/system.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
class Solve {
 public:
  Solve(const Method<Scalar, Exec>& method, LinearSystem<Scalar, Exec>& system, const SolveOptions& options,
        double global_rows, Workspace<Exec>& for_weights)
      : method_(method),
        system_(system),
        tiers_(system.rows.tiers),
        options_(options),
        global_rows_(global_rows),
        for_weights_(for_weights) {}

  std::vector<SolveResult> run() {
    start();
    iterate();
    for (int known = tiers_.count(); reopen(); known = tiers_.count()) {
      iterate();
      // A solution that decays can be split without end, so look again only beneath rows with a load of their own.
      if (!has_corrected_ || !has_load_from(known)) break;
    }
    std::vector<SolveResult> results;
    results.reserve(judges_.size());
    for (const Judge& judge : judges_) results.push_back(judge.result());
    return results;
  }

 private:
  void start() {
    system_.balance();
    system_.load();
    std::vector<Norms> guess = system_.residual(system_.x);
    const PerColumn unloaded = where([&](int k) { return norm_of(system_.b[k]) == 0; });
    if (is_any(unloaded)) {
      fill(system_.exec, system_.next, system_.n * system_.count, Scalar(0));
      system_.advance(unloaded);
    }
    for (int tier = 0; tier < tiers_.count(); ++tier) {
      if (tiers_.is_penalty(tier)) settle(tier, guess);
    }
    for (int k = 0; k < system_.count; ++k) {
      judges_.emplace_back(Judge::Rules{options_, system_.rows.ranks, tiers_, method_.traits, epsilon<Scalar>,
                                        static_cast<int>(system_.given.first_column) + k},
                           system_.b[k], guess[k]);
    }
  }

  /// Solves the rows of a penalty by themselves. A method would have to reduce their residual by the penalty's square
  /// root before it noticed any other row.
  void settle(int tier, std::vector<Norms>& now) {
    constexpr double clear_gain = 1e3;
    const auto is_unsettled = [&](int k) {
      PerTier others = now[k].x;
      others[tier] = 0;
      const double b = system_.b[k][tier];
      return norm_of(system_.b[k]) != 0 && !is_rounding_of(now[k].r[tier], b, epsilon<Scalar>) &&
             now[k].r[tier] > clear_gain * terms_of(tiers_, others)[tier];
    };
    for (bool goes_on = true; goes_on && is_any(where(is_unsettled));) {
      system_.divide_by_diagonal(tier);
      const std::vector<Norms> next = system_.residual(system_.next);
      const PerColumn gains = where([&](int k) {
        return is_unsettled(k) && next[k].are_finite() && next[k].r[tier] < now[k].r[tier] / clear_gain;
      });
      goes_on = is_any(gains);
      now = system_.advance(gains) ? next : system_.residual(system_.x);
    }
  }

  void iterate() {
    has_corrected_ = false;
    while (is_any(where([&](int k) { return !judges_[k].is_done(); }))) correct();
    if (!std::exchange(has_delivered_, true)) system_.deliver(system_.x, where([](int) { return true; }));
  }

  /// One run for the columns that are not done, and the rulings on it.
  void correct() {
    std::vector<RunPlan> plans;
    plans.reserve(judges_.size());
    for (Judge& judge : judges_) plans.push_back(judge.plan());
    const std::vector<Progress> ends = run_method(plans);
    PerColumn units, answers, advancing, overshooting;
    for (int k = 0; k < system_.count; ++k) units.of[k] = plans[k].unit;
    system_.add_step(units);
    const std::vector<Norms> next = system_.residual(system_.next);
    for (int k = 0; k < system_.count; ++k) {
      const Judge::Ruling ruling = judges_[k].hear(ends[k], next[k]);
      answers.of[k] = ruling.is_answer ? 1 : 0;
      advancing.of[k] = ruling.advances ? 1 : 0;
      overshooting.of[k] = ruling.overshoots ? 1 : 0;
    }
    // The caller's x holds the best iterate so far.
    if (!std::exchange(has_delivered_, true))
      system_.deliver(system_.x, where([&](int k) { return answers.of[k] == 0; }));
    system_.deliver(system_.next, answers);
    if (is_any(overshooting)) take_part_of_step(overshooting);
    if (!system_.advance(advancing)) system_.residual(system_.x);
    has_corrected_ = true;
  }

  /// The residual of Cg or BiCgStab may rise for long. Part of such a step is still a gain, and it gives a solver that
  /// preconditions another a direction to return.
  void take_part_of_step(const PerColumn& chosen) {
    system_.shorten_step(chosen);
    const std::vector<Norms> next = system_.residual(system_.next);
    system_.deliver(system_.next,
                    where([&](int k) { return chosen.of[k] != 0 && judges_[k].takes_as_answer(next[k]); }));
  }

  /// Leaves the step in `system_.next`.
  std::vector<Progress> run_method(const std::vector<RunPlan>& plans) {
    Run<Scalar, Exec> run{.exec = system_.exec,
                          .ranks = system_.rows.ranks,
                          .n = system_.n,
                          .count = system_.count,
                          .A = system_.A,
                          .M = system_.M,
                          .weights = nullptr,
                          .r = system_.r,
                          .d = system_.next,
                          .starts = {},
                          .options = options_,
                          .global_rows = global_rows_,
                          .monitor = {},
                          .workspace = system_.rows.spare};
    if (options_.monitor) run.monitor = [this](int k, const Progress& progress) { return judges_[k].watch(progress); };
    std::vector<PerTier> factors, weights;
    bool is_weighted = false;
    for (const RunPlan& plan : plans) {
      run.starts.push_back(plan.start);
      factors.push_back(plan.factors);
      weights.push_back(plan.weights.empty() ? PerTier(tiers_.count(), 1) : plan.weights);
      is_weighted = is_weighted || !plan.weights.empty();
    }
    system_.rows.scale(factors, run.r, run.r);
    run.workspace.rewind();
    return is_weighted ? run_weighted(run, weights) : method_.run(run);
  }

  std::vector<Progress> run_weighted(Run<Scalar, Exec> run, const std::vector<PerTier>& of_tiers) {
    const bool in_maps = !method_.traits.is_hermitian;
    for_weights_.rewind();
    Scalar* const weights = for_weights_.template take<Scalar>(run.n * run.count);
    Scalar* const room = for_weights_.template take<Scalar>(in_maps && run.M != nullptr ? run.n : 0);
    for_weights_.require(run.ranks);
    system_.rows.scale(of_tiers, nullptr, weights);
    const WeightedRows<Scalar, Exec> A(*run.A, weights);
    const UnweightedRows<Scalar, Exec> M(run.n, run.M, weights, room);
    if (in_maps) {
      system_.rows.scale(of_tiers, run.r, run.r);
      run.A = &A;
      run.M = &M;
    } else {
      run.weights = weights;
    }
    return method_.run(run);
  }

  /// Looks for rows that the converged columns' forces set apart, and judges them anew if there are any.
  bool reopen() {
    const PerColumn converged = where([&](int k) { return judges_[k].has_converged() && norm_of(system_.b[k]) != 0; });
    if (!is_any(converged) || !system_.split_tiers(converged)) return false;
    const std::vector<Norms> now = system_.residual(system_.x);
    for (int k = 0; k < system_.count; ++k) judges_[k].reopen(system_.b[k], now[k]);
    return true;
  }

  bool has_load_from(int first_tier) const {
    return is_any(where([&](int k) { return norm_of({system_.b[k].begin() + first_tier, system_.b[k].end()}) > 0; }));
  }

  template <class Holds>
  PerColumn where(const Holds& holds) const {
    PerColumn flags;
    for (int k = 0; k < system_.count; ++k) flags.of[k] = holds(k) ? 1 : 0;
    return flags;
  }

  const Method<Scalar, Exec>& method_;
  LinearSystem<Scalar, Exec>& system_;
  const Tiers& tiers_;
  const SolveOptions& options_;
  double global_rows_;
  Workspace<Exec>& for_weights_;
  std::vector<Judge> judges_;
  bool has_delivered_ = false, has_corrected_ = false;
};

}  // namespace nonzero::detail

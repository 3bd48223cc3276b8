#include <cmath>
#include <nonzero/core/error.hpp>

#include "report/report.hpp"
#include "timing.hpp"

namespace bench {
namespace {

class SolveRunner {
 public:
  SolveRunner(const SolveRig& rig, const ProblemResults& problem, const std::string& kernel)
      : rig_(rig), problem_(problem) {
    result.kernel = kernel;
  }

  /// Keeps the fastest way that converges, and runs it once untimed.
  void choose_and_warm_up(const SolveSetups& all) {
    if (all.empty()) return;
    setup = all.size() == 1 ? all[0] : fastest_of(all);
    const auto warm_up = [&] {
      const Solve solve = setup();
      Outcome outcome;
      time_solve(solve, outcome);
      if (solve.update) solve.update();
    };
    if (is_peer(result.kernel)) return warm_up();
    result.peak_bytes = sum_over_ranks(rig_.peak_bytes(warm_up)) + problem_.matrix_bytes;
  }

  void run_round(bool last, bool with_history) {
    Solve solve;
    setups_.push_back(timed([&] { solve = setup(); }));
    solves_.push_back(time_solve(solve, result.outcome));
    if (last && solve.fetch_x) solve.fetch_x();
    if (last) result.verdict = rig_.check_x(result.outcome);
    updates_.push_back(solve.update ? timed(solve.update) : 0);
    Outcome in_turn;
    if (solve.one_by_one) clear_x(solve);
    one_by_one_.push_back(solve.one_by_one ? timed([&] { in_turn = solve.one_by_one(); }) : 0);
    if (!last) return;
    if (solve.one_by_one) result.verdict.ok &= rig_.check_x(in_turn).ok;
    finish(solve, with_history);
  }

  SolveSetup setup;  // empty if it does not run
  Result result;

 private:
  struct Trial {
    SolveSetup setup;
    bool converged = false;
    double seconds = 0;
    std::string text = {};
  };

  double timed(const std::function<void()>& work) const { return seconds_per_call(rig_.fence, 1, work); }

  void clear_x(const Solve& solve) const { solve.clear_x ? solve.clear_x() : rig_.clear_x(); }

  double time_solve(const Solve& solve, Outcome& outcome) const {
    clear_x(solve);
    return timed([&] { outcome = solve.run(false); });
  }

  Trial try_out(const SolveSetup& way) const {
    Solve solve;
    Outcome outcome;
    const double setting_up = timed([&] { solve = way(); }), solving = time_solve(solve, outcome);
    return {way, outcome.status == "converged", solving + (problem_.counts_setup ? setting_up : 0),
            nonzero::detail::join("  ", solve.note, ": set-up ", duration(setting_up), ", solve ", duration(solving),
                                  ", ", outcome.iterations, " iterations, ", outcome.status, "\n")};
  }

  /// The first way is tried twice, since it starts the library. So are those that come close to the best.
  SolveSetup fastest_of(const SolveSetups& all) {
    constexpr double close = 1.2;
    std::vector<Trial> trials;
    std::string failures;
    for (const SolveSetup& way : all) {
      try {
        if (trials.empty()) try_out(way);
        trials.push_back(try_out(way));
      } catch (const Unsuited& refusal) {
        if (trials.empty() && &way == &all.back()) throw;
        failures += nonzero::detail::join("  way ", &way - all.data() + 1, " failed: ", refusal.what(), "\n");
      }
    }
    const auto best = [&] {
      return *std::min_element(trials.begin(), trials.end(), [](const Trial& a, const Trial& b) {
        return a.converged == b.converged ? a.seconds < b.seconds : a.converged;
      });
    };
    const double least = best().seconds;
    ways_ = "ways to run " + result.kernel + "\n";
    for (Trial& trial : trials) {
      if (trial.seconds < close * least) {
        if (const Trial again = try_out(trial.setup); again.seconds < trial.seconds) trial = again;
      }
      ways_ += trial.text;
    }
    ways_ += failures;
    return best().setup;
  }

  void finish(const Solve& solve, bool with_history) {
    const auto from_zero = [&](bool history) {
      clear_x(solve);
      return solve.run(history);
    };
    if (with_history) result.outcome.history = from_zero(true).history;
    if (world().launched && !is_peer(result.kernel)) result.phases = measure_phases(1, [&] { from_zero(false); });
    result.note = solve.note;
    result.report = (solve.report ? solve.report() : "") + ways_;
    result.seconds = quantile(solves_, 0.5);
    result.spread = spread_of(solves_);
    result.setup_seconds = quantile(setups_, 0.5);
    result.update_seconds = quantile(updates_, 0.5);
    result.one_by_one_seconds = quantile(one_by_one_, 0.5);
    result.products = result.outcome.iterations;
    result.bytes = result.products * (sum_over_ranks(solve.matrix_bytes) + problem_.vector_bytes);
  }

  const SolveRig& rig_;
  const ProblemResults& problem_;
  std::string ways_;
  std::vector<double> setups_, solves_, updates_, one_by_one_;
};

}  // namespace

void race_solvers(const SolveRig& rig, const std::vector<SolveEntrant>& entrants, int rounds, bool with_history,
                  ProblemResults& problem) {
  std::vector<SolveRunner> runners;
  runners.reserve(entrants.size());
  for (const SolveEntrant& entrant : entrants) runners.emplace_back(rig, problem, entrant.name);
  for (int round = 0; round <= rounds; ++round) {
    const std::string stage = round == 0 ? "warming up" : nonzero::detail::join("round ", round, " of ", rounds);
    for (std::size_t k = 0; k < entrants.size(); ++k) {
      SolveRunner& runner = runners[k];
      const std::string& name = entrants[k].name;
      show_progress(nonzero::detail::join(problem.name, ": ", stage, ", ", name));
      try {
        if (round == 0) runner.choose_and_warm_up(entrants[k].prepare());
        if (round == 0 && !runner.setup) problem.missing.push_back({name, absent_from_build});
        if (round > 0 && runner.setup) runner.run_round(round == rounds, with_history);
      } catch (const Unsuited& refusal) {
        problem.missing.push_back({name, std::string("skipped: ") + refusal.what()});
        runner.setup = {};
      }
    }
  }
  for (const SolveRunner& runner : runners) {
    if (runner.setup) problem.results.push_back(runner.result);
  }
}

}  // namespace bench

#include <cmath>
#include <nonzero/core/error.hpp>

#include "report/report.hpp"
#include "timing.hpp"

namespace bench {
namespace {

struct SolveRunner {
  SolveSetup setup;
  Result result;
  std::string ways = {};
  std::vector<double> setups = {}, solves = {}, updates = {};

  /// Keeps the fastest way. Multigrid trades set-up against solve, so for hypre both count.
  void choose(const SolveRig& rig, const SolveSetups& all) {
    if (all.size() == 1) setup = all[0];
    double least = HUGE_VAL;
    for (std::size_t k = 0; k < all.size() && all.size() > 1; ++k) {
      try {
        Solve solve;
        Outcome outcome;
        const auto run = [&] {
          rig.clear_x();
          outcome = solve.run(false);
        };
        const double setting_up = seconds_per_call(rig.fence, 1, [&] { solve = all[k](); });
        const double solving = seconds_per_call(rig.fence, 1, run);
        const double seconds =
            result.kernel == "hypre" ? setting_up + solving : std::min(solving, seconds_per_call(rig.fence, 1, run));
        ways += nonzero::detail::join("  ", solve.note, ": set-up ", duration(setting_up), ", solve ",
                                      duration(solving), ", ", outcome.iterations, " iterations\n");
        if (seconds < least) std::tie(least, setup) = std::pair(seconds, all[k]);
      } catch (const Unsuited&) {
        if (!setup && k + 1 == all.size()) throw;
      }
    }
  }

  void run_round(const SolveRig& rig, bool last, bool with_history, double vector_bytes) {
    Solve solve;
    setups.push_back(seconds_per_call(rig.fence, 1, [&] { solve = setup(); }));
    const auto from_zero = [&](bool history) {
      rig.clear_x();
      return solve.run(history);
    };
    solves.push_back(seconds_per_call(rig.fence, 1, [&] { result.outcome = from_zero(false); }));
    updates.push_back(solve.update ? seconds_per_call(rig.fence, 1, solve.update) : 0);
    if (!last) return;
    result.verdict = rig.check_x(result.outcome);
    if (with_history) result.outcome.history = from_zero(true).history;
    if (world().launched && !is_peer(result.kernel)) result.phases = measure_phases(1, [&] { from_zero(false); });
    result.note = solve.note;
    result.report = solve.report + (ways.empty() ? "" : "ways to run " + result.kernel + "\n" + ways);
    result.seconds = quantile(solves, 0.5);
    result.spread = spread_of(solves);
    result.setup_seconds = quantile(setups, 0.5);
    result.update_seconds = quantile(updates, 0.5);
    result.products = result.outcome.iterations;
    result.bytes = result.products * (sum_over_ranks(solve.matrix_bytes) + vector_bytes);
  }
};

}  // namespace

void race_solvers(const SolveRig& rig, const std::vector<SolveEntrant>& entrants, int rounds, bool with_history,
                  ProblemResults& problem) {
  std::vector<SolveRunner> runners(entrants.size());
  for (int round = 1; round <= rounds; ++round) {
    for (std::size_t k = 0; k < entrants.size(); ++k) {
      SolveRunner& runner = runners[k];
      const std::string& name = runner.result.kernel = entrants[k].name;
      show_progress(nonzero::detail::join(problem.name, ": round ", round, " of ", rounds, ", ", name));
      try {
        if (round == 1) runner.choose(rig, entrants[k].prepare());
        if (round == 1 && !runner.setup) problem.missing.push_back({name, absent_from_build});
        if (runner.setup) runner.run_round(rig, round == rounds, with_history, problem.vector_bytes);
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

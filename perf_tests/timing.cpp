#include "timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <nonzero/core/error.hpp>
#include <optional>

#include "report/report.hpp"

namespace bench {
namespace {

/// A batch this long makes the wait at its end, about 10 microseconds on a GPU, vanish in the noise.
constexpr double batch_seconds = 4e-3;

constexpr const char* absent = "absent from this build";

/// Seconds for one of `count` calls of `work`.
template <class AnyRig>
double seconds_per_call(const AnyRig& rig, int count, const std::function<void()>& work) {
  rig.fence();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) work();
  rig.fence();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
}

struct Runner {
  std::string name;
  Kernel kernel;
  double setup_seconds = 0, estimate = 0;
  std::vector<double> times = {};
  bool right = false;

  int batch() const { return static_cast<int>(std::clamp(batch_seconds / estimate, 1.0, 1000.0)); }
};

/// Set-up includes the first product, in which libraries build their plans.
Runner set_up(const Rig& rig, const std::string& name, const std::function<Kernel()>& setup) {
  Runner runner{name, {}};
  rig.poison_y();
  runner.setup_seconds = seconds_per_call(rig, 1, [&] {
    runner.kernel = setup();
    runner.kernel.run();
  });
  runner.right = rig.check_y().ok;
  runner.estimate = seconds_per_call(rig, 1, runner.kernel.run);
  for (int i = 0; i < 3; ++i) {
    runner.estimate = std::min(runner.estimate, seconds_per_call(rig, runner.batch(), runner.kernel.run));
  }
  return runner;
}

std::optional<Runner> fastest_setup(const Rig& rig, const Entrant& entrant, ProblemResults& problem) {
  std::optional<Runner> best;
  std::string reason = absent, ways;
  for (const auto& setup : entrant.setups) {
    try {
      Runner runner = set_up(rig, entrant.name, setup);
      ways += nonzero::detail::join("  ", runner.kernel.note, ": ", std::round(runner.estimate * 1e7) / 10,
                                    runner.right ? " us\n" : " us, wrong\n");
      if (!best || (runner.right == best->right ? runner.estimate < best->estimate : runner.right))
        best = std::move(runner);
    } catch (const Unsuited& refusal) {
      reason = std::string("skipped: ") + refusal.what();
    }
  }
  if (best && entrant.setups.size() > 1)
    best->kernel.report = nonzero::detail::join("ways to run ", entrant.name, "\n", ways);
  if (!best) problem.missing.push_back({entrant.name, reason});
  return best;
}

double quantile(std::vector<double> sorted, double share) {
  std::sort(sorted.begin(), sorted.end());
  const double at = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(at);
  const double above = sorted[std::min(below + 1, sorted.size() - 1)];
  return sorted[below] + (at - static_cast<double>(below)) * (above - sorted[below]);
}

double spread_of(const std::vector<double>& times) {
  return (quantile(times, 0.75) - quantile(times, 0.25)) / quantile(times, 0.5);
}

struct SolveRunner {
  SolveSetup setup;
  Result result;
  std::vector<double> setups = {}, solves = {}, updates = {};

  void run_round(const SolveRig& rig, bool last, bool with_history, double vector_bytes) {
    Solve solve;
    setups.push_back(seconds_per_call(rig, 1, [&] { solve = setup(); }));
    rig.clear_x();
    solves.push_back(seconds_per_call(rig, 1, [&] { result.outcome = solve.run(false); }));
    updates.push_back(solve.update ? seconds_per_call(rig, 1, solve.update) : 0);
    if (!last) return;
    result.verdict = rig.check_x(result.outcome);
    if (with_history) {
      rig.clear_x();
      result.outcome.history = solve.run(true).history;
    }
    result.note = solve.note;
    result.report = solve.report;
    result.seconds = quantile(solves, 0.5);
    result.spread = spread_of(solves);
    result.setup_seconds = quantile(setups, 0.5);
    result.update_seconds = quantile(updates, 0.5);
    result.products = result.outcome.iterations;
    result.bytes = result.products * (solve.matrix_bytes + vector_bytes);
  }
};

}  // namespace

void race(const Rig& rig, const std::vector<Entrant>& entrants, int rounds, ProblemResults& problem) {
  std::vector<Runner> runners;
  for (const Entrant& entrant : entrants) {
    show_progress(problem.name + ": setting up " + entrant.name);
    if (auto runner = fastest_setup(rig, entrant, problem)) runners.push_back(std::move(*runner));
  }
  for (int round = 1; round <= rounds; ++round) {
    show_progress(problem.name + ": round " + std::to_string(round) + " of " + std::to_string(rounds));
    for (Runner& runner : runners) {
      if (runner.batch() > 1) runner.kernel.run();  // a small matrix returns to the cache
      runner.times.push_back(seconds_per_call(rig, runner.batch(), runner.kernel.run));
    }
  }
  for (Runner& runner : runners) {
    show_progress(problem.name + ": checking " + runner.name);
    double update_seconds = 0;
    for (int i = 0; i < 3 && runner.kernel.update; ++i) {
      const double seconds = seconds_per_call(rig, 1, runner.kernel.update);
      update_seconds = i == 0 ? seconds : std::min(update_seconds, seconds);
    }
    rig.poison_y();
    seconds_per_call(rig, 1, runner.kernel.run);

    problem.results.push_back({.kernel = runner.name,
                               .note = runner.kernel.note,
                               .report = runner.kernel.report,
                               .seconds = quantile(runner.times, 0.5),
                               .spread = spread_of(runner.times),
                               .setup_seconds = runner.setup_seconds,
                               .update_seconds = update_seconds,
                               .bytes = runner.kernel.matrix_bytes + problem.vector_bytes,
                               .verdict = rig.check_y()});
  }
}

void race_solvers(const SolveRig& rig, const std::vector<SolveEntrant>& entrants, int rounds, bool with_history,
                  ProblemResults& problem) {
  std::vector<SolveRunner> runners(entrants.size());
  for (int round = 1; round <= rounds; ++round) {
    for (std::size_t k = 0; k < entrants.size(); ++k) {
      SolveRunner& runner = runners[k];
      const std::string& name = runner.result.kernel = entrants[k].name;
      show_progress(nonzero::detail::join(problem.name, ": round ", round, " of ", rounds, ", ", name));
      try {
        if (round == 1 && !(runner.setup = entrants[k].prepare())) problem.missing.push_back({name, absent});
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

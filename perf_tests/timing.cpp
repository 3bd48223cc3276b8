#include "timing.hpp"

#include <algorithm>
#include <cmath>
#include <nonzero/core/error.hpp>

#include "report/report.hpp"

namespace bench {
namespace {

/// A batch this long makes the wait at its end, about 10 microseconds on a GPU, vanish in the noise.
constexpr double batch_seconds = 4e-3;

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
  runner.setup_seconds = seconds_per_call(rig.fence, 1, [&] {
    runner.kernel = setup();
    runner.kernel.run();
  });
  runner.right = rig.check(runner.kernel).ok;
  runner.estimate = seconds_per_call(rig.fence, 1, runner.kernel.run);
  for (int i = 0; i < 3; ++i) {
    runner.estimate = std::min(runner.estimate, seconds_per_call(rig.fence, runner.batch(), runner.kernel.run));
  }
  return runner;
}

/// The ways that may turn out fastest. A few samples cannot tell close ones apart, so those all take part in the
/// rounds.
std::vector<Runner> likely_ways(const Rig& rig, const Entrant& entrant, ProblemResults& problem) {
  constexpr double close = 1.5;
  std::vector<Runner> kept;
  std::string reason = absent_from_build, ways;
  for (const auto& setup : entrant.setups) {
    try {
      const Runner& runner = kept.emplace_back(set_up(rig, entrant.name, setup));
      ways += nonzero::detail::join("  ", runner.kernel.note, ": ", std::round(runner.estimate * 1e7) / 10,
                                    runner.right ? " us\n" : " us, wrong\n");
      std::stable_sort(kept.begin(), kept.end(), [](const Runner& a, const Runner& b) {
        return a.right == b.right ? a.estimate < b.estimate : a.right;
      });
      while (kept.back().right != kept[0].right || kept.back().estimate > close * kept[0].estimate) kept.pop_back();
    } catch (const Unsuited& refusal) {
      reason = std::string("skipped: ") + refusal.what();
    }
  }
  for (Runner& runner : kept) {
    if (entrant.setups.size() > 1)
      runner.kernel.report = nonzero::detail::join("ways to run ", entrant.name, "\n", ways);
  }
  if (kept.empty()) problem.missing.push_back({entrant.name, reason});
  return kept;
}

}  // namespace

double quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  const double at = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(at);
  const double above = values[std::min(below + 1, values.size() - 1)];
  return values[below] + (at - static_cast<double>(below)) * (above - values[below]);
}

double spread_of(const std::vector<double>& times) {
  return (quantile(times, 0.75) - quantile(times, 0.25)) / quantile(times, 0.5);
}

void race(const Rig& rig, const std::vector<Entrant>& entrants, int rounds, ProblemResults& problem) {
  std::vector<std::vector<Runner>> kernels;
  for (const Entrant& entrant : entrants) {
    show_progress(problem.name + ": setting up " + entrant.name);
    if (auto ways = likely_ways(rig, entrant, problem); !ways.empty()) kernels.push_back(std::move(ways));
  }
  for (int round = 1; round <= rounds; ++round) {
    show_progress(problem.name + ": round " + std::to_string(round) + " of " + std::to_string(rounds));
    for (std::vector<Runner>& ways : kernels) {
      for (Runner& runner : ways) {
        if (runner.batch() > 1) runner.kernel.run();  // a small matrix returns to the cache
        runner.times.push_back(seconds_per_call(rig.fence, runner.batch(), runner.kernel.run));
      }
    }
  }
  for (const std::vector<Runner>& ways : kernels) {
    const Runner& runner = *std::min_element(ways.begin(), ways.end(), [](const Runner& a, const Runner& b) {
      return quantile(a.times, 0.5) < quantile(b.times, 0.5);
    });
    show_progress(problem.name + ": checking " + runner.name);
    double update_seconds = 0;
    for (int i = 0; i < 3 && runner.kernel.update; ++i) {
      const double seconds = seconds_per_call(rig.fence, 1, runner.kernel.update);
      update_seconds = i == 0 ? seconds : std::min(update_seconds, seconds);
    }
    rig.poison_y();
    seconds_per_call(rig.fence, 1, runner.kernel.run);

    problem.results.push_back({.kernel = runner.name,
                               .note = runner.kernel.note,
                               .report = runner.kernel.report,
                               .seconds = quantile(runner.times, 0.5),
                               .spread = spread_of(runner.times),
                               .setup_seconds = runner.setup_seconds,
                               .update_seconds = update_seconds,
                               .bytes = sum_over_ranks(runner.kernel.matrix_bytes) + problem.vector_bytes,
                               .verdict = rig.check(runner.kernel),
                               .layout = runner.kernel.layout});
    if (world().launched && !is_peer(runner.name))
      problem.results.back().phases = measure_phases(20, runner.kernel.run);
  }
}

}  // namespace bench

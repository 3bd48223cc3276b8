// Setting kernels up, timing them in turn, and checking them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "check.hpp"
#include "kernel.hpp"
#include "report/results.hpp"

namespace bench {

/// What timing needs from the execution space and the problem.
struct Rig {
  std::function<void()> fence, poison_y;
  std::function<Verdict()> check_y;
};

struct Entrant {
  std::string name;
  Setups setups;
};

/// Seconds for one of `count` calls of `work`.
double seconds_per_call(const Rig& rig, int count, const std::function<void()>& work);

/// Fills in `problem`'s results. Each round times every kernel, so that a drifting machine treats them alike.
void race(const Rig& rig, const std::vector<Entrant>& entrants, int rounds, ProblemResults& problem);

}  // namespace bench

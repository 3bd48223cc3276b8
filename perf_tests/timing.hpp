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
  std::function<Verdict()> check_y, check_right_y = {};  // in Layout::left, and in the other

  Verdict check(const Kernel& kernel) const { return kernel.layout == Layout::left ? check_y() : check_right_y(); }
};

struct Entrant {
  std::string name;
  Setups setups;
};

struct SolveRig {
  std::function<void()> fence, clear_x;
  std::function<Verdict(const Outcome&)> check_x;
  std::function<double(const std::function<void()>& work)> peak_bytes;
};

struct SolveEntrant {
  std::string name;
  std::function<SolveSetups()> prepare;  // not timed
};

inline constexpr const char* absent_from_build = "absent from this build";

/// Seconds for one of `count` calls of `work`, on the slowest rank.
double seconds_per_call(const std::function<void()>& fence, int count, const std::function<void()>& work);

double quantile(std::vector<double> values, double share);

/// The distance between the quartiles, over the median.
double spread_of(const std::vector<double>& times);

/// Fills in `problem`'s results. Each round times every kernel, so that a drifting machine treats them alike.
void race(const Rig& rig, const std::vector<Entrant>& entrants, int rounds, ProblemResults& problem);

/// The same for solves, after an untimed run of each. Each round sets every solver up anew, and frees it before the
/// next one.
void race_solvers(const SolveRig& rig, const std::vector<SolveEntrant>& entrants, int rounds, bool with_history,
                  ProblemResults& problem);

}  // namespace bench

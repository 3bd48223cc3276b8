// The command line of nonzero-bench.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

enum ExitStatus { all_ok = 0, check_failed = 1, bad_input = 2 };

enum class Values { physical, symmetric, general };

struct Options {
  std::vector<std::string> problems, only, kokkos_arguments;
  std::string json, plot, choice;
  bool explain = false;
  Values values = Values::physical;
  bool single_precision = false;
  int rounds = 0;
  int blocksize = 0;  // 0: the problem's own
  int slice_height = 32, alignment = 1;

  bool solve = false;
  std::string solver = "cg", preconditioner = "none", rhs, solution;
  double rtol = 1e-8, atol = 0;
  int max_iterations = 10000, restart = 30, amg_cycles = 20;
  bool preconditioned_residual = false, amg_single = false;

  /// Whether to run that kernel.
  bool wants(std::string_view kernel) const;
};

/// Fills `options`, or prints help or an error and returns the status to exit with.
std::optional<ExitStatus> parse_options(int argc, char** argv, Options& options);

const char* name_of(Values values);

}  // namespace bench

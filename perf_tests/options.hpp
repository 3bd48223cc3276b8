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
  int rounds = 21;
  int blocksize = 0;  // 0: the problem's own
  int slice_height = 32, alignment = 1;
};

/// Fills `options`, or prints help or an error and returns the status to exit with.
std::optional<ExitStatus> parse_options(int argc, char** argv, Options& options);

const char* name_of(Values values);

}  // namespace bench

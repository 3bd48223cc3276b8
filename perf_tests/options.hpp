// The command line of nonzero-bench.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bench {

enum ExitStatus { all_ok = 0, check_failed = 1, bad_input = 2 };

enum class Command { spmv, solve, modes };

enum class Values { physical, symmetric, general };

/// Of several columns, as in Kokkos: each column is contiguous, or each row.
enum class Layout { left, right };

/// How a product differs from y = A x for one vector of the matrix's own precision.
struct Variant {
  int columns = 1;
  Layout layout = Layout::left;  // for our kernels; peers try both
  bool transposed = false;
  bool mixed = false;  // our kernels keep the values in float, under vectors of double
};

struct Options {
  Command command = Command::spmv;
  std::vector<std::string> problems, only, kokkos_arguments;
  std::string json, plot, choice;
  bool explain = false, reproducible = false;
  Values values = Values::physical;
  bool single_precision = false;
  Variant variant;
  int rounds = 0;
  int bandwidth_megabytes = 0;  // 0: more than any cache holds
  int blocksize = 0;            // 0: the problem's own
  int slice_height = 32, alignment = 1;
  bool partition_by_rows = false, shuffle = false;

  std::string solver = "cg", preconditioner = "none", solution;
  std::string rhs, coordinates, near_null_space, schur, mass;
  double rtol = 1e-8, atol = 0;
  int max_iterations = 10000, restart = 30;
  int load_cases = 0;  // 0: those that --rhs has
  int mode_count = 6;
  bool constrained = false;

  bool uses_multigrid() const { return preconditioner == "amg" || preconditioner == "saddle-point"; }

  /// Those that come with the problems.
  std::vector<std::string> input_files() const;

  /// Whether to run that kernel.
  bool wants(std::string_view kernel) const;
};

/// Fills `options`, or prints help or an error and returns the status to exit with.
std::optional<ExitStatus> parse_options(int argc, char** argv, Options& options);

const char* name_of(Values values);
const char* name_of(Layout layout);

}  // namespace bench

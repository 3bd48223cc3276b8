// The command line of nonzero-bench.
#pragma once

#include <map>
#include <nonzero/formats/options.hpp>
#include <nonzero/preconditioners/detail/choice.hpp>
#include <nonzero/solvers/control.hpp>
#include <nonzero/tuning/options.hpp>
#include <optional>
#include <string>
#include <vector>

namespace bench {

enum ExitStatus { all_ok = 0, check_failed = 1, bad_input = 2 };

enum class Command { spmv, solve, modes, check };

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
  std::string json, plot;
  bool explain = false;
  nonzero::TuneOptions tune;
  Values values = Values::physical;
  bool single_precision = false;
  Variant variant;
  int rounds = 0;
  int bandwidth_megabytes = 0;  // 0: more than any cache holds
  int blocksize = 0;            // 0: the problem's own
  nonzero::SellpOptions sellp;
  bool partition_by_rows = false, shuffle = false;

  std::string solver, preconditioner;  // their names alone
  std::string preconditioner_in_full;  // with the options that differ from their defaults
  nonzero::SolveOptions solve = {.max_iterations = 10000};
  nonzero::EigenOptions modes;
  nonzero::detail::PreconditionerChoice chosen;
  std::map<std::string_view, std::string> files;  // for the preconditioner's options that are matrices or lists
  std::string rhs, coordinates, mass, solution;
  int load_cases = 0;  // 0: those that --rhs has
  int mode_count = 6;
  bool constrained = false;
  bool skip_benchmark = false;  // of check

  /// Whether the preconditioner has that option.
  bool takes(std::string_view option) const;
  bool uses_multigrid() const { return takes("near_null_space") || takes("gradient"); }

  /// Empty if none is given for that option.
  std::string file_for(std::string_view option) const;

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

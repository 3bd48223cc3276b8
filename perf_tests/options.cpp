#include "options.hpp"

#include <nonzero/version.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <string_view>

#include "kernel.hpp"

namespace bench {
namespace {

constexpr std::array<const char*, 3> value_names = {"physical", "symmetric", "general"};

/// LAPLACE2D N is another way to write laplace2d:N.
std::vector<std::string> with_pairs_joined(const std::vector<std::string>& words) {
  std::vector<std::string> problems;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "LAPLACE2D") {
      problems.push_back("laplace2d:" + (++i < words.size() ? words[i] : std::string()));
    } else {
      problems.push_back(words[i]);
    }
  }
  return problems;
}

/// The choices that the command line names by a word.
struct Words {
  std::string values = "physical", precision = "double", layout = "left", partition = "metis";
};

void add_common_options(CLI::App& command, Options& options, Words& words) {
  command
      .add_option("PROBLEM", options.problems,
                  "A .mtx or .mtx.gz file, or laplace2d:N, poisson7:N, hex27:N, elasticity-hex:N, cloud:N,\n"
                  "cloud-shuffled:N, elasticity-cloud:N, power-law:N, or with :FILE:REFINEMENTS one of\n"
                  "mesh, poisson-p1, poisson-p2, elasticity-p1 and elasticity-p2")
      ->required();
  command.add_option("--only", options.only, "The kernels to run, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(std::vector<std::string>(kernel_names.begin(), kernel_names.end())));
  command.add_option("--values", words.values, "The values of generated problems")
      ->check(CLI::IsMember(std::vector<std::string>(value_names.begin(), value_names.end())))
      ->capture_default_str();
  command
      .add_option("--precision", words.precision,
                  "mixed is float values under double vectors. A complex file runs in complex arithmetic")
      ->check(CLI::IsMember({"double", "single", "float", "mixed"}))
      ->capture_default_str();
  const CLI::Range positive(1, 100000);
  command
      .add_option("--blocksize", options.blocksize, "Of bsr, amg and the peers; by default the problem's dofs a node")
      ->check(positive);
  command
      .add_option("--partition", words.partition, "Under mpirun: METIS's parts or a grid's boxes, or consecutive rows")
      ->check(CLI::IsMember({"metis", "rows"}))
      ->capture_default_str();
  command.add_flag("--shuffle", options.shuffle, "Number the nodes at random, before any partition");
  command.add_option("--slice-height", options.slice_height, "Of sellp")->check(positive)->capture_default_str();
  command.add_option("--alignment", options.alignment, "The width of each slice of sellp is a multiple of it")
      ->check(positive)
      ->capture_default_str();
  command.add_option("--choice", options.choice, "Make tuned replay this choice");
  command.add_flag("--reproducible", options.reproducible, "Make tuned choose by rule, without measuring");
  command.add_flag("--explain", options.explain,
                   "Print the tuner's and the preconditioner's reports, and each way that a peer was run");
  command.add_option("--rounds", options.rounds, "Timings of each kernel: by default 21 for spmv, 3 otherwise")
      ->check(positive);
  command
      .add_option("--bandwidth-mb", options.bandwidth_megabytes,
                  "The array that the read bandwidth is measured on: by default 1000 on a CPU, 2000 on a GPU")
      ->check(CLI::Range(2, 100000));
  command.add_option("--json", options.json, "Write the results to this file");
}

void add_spmv_options(CLI::App& command, Options& options, std::string& layout) {
  command.add_option("--columns", options.variant.columns, "Of x and y")
      ->check(CLI::Range(1, 100000))
      ->capture_default_str();
  command.add_option("--layout", layout, "Of the columns, for our kernels; peers try both")
      ->check(CLI::IsMember({"left", "right"}))
      ->capture_default_str();
  command.add_flag("--transpose", options.variant.transposed, "Multiply by the transpose");
}

void add_iteration_options(CLI::App& command, Options& options, const std::vector<std::string>& preconditioners) {
  command.option_defaults()->always_capture_default();
  command.add_option("--preconditioner", options.preconditioner)->check(CLI::IsMember(preconditioners));
  CLI::Option* const coordinates = command.add_option(
      "--coordinates", options.coordinates, "A Matrix Market file, node by axis, for multigrid's rigid-body modes");
  command
      .add_option("--near-null-space", options.near_null_space, "Or such a file of multigrid's vectors, row by vector")
      ->excludes(coordinates);
  command.add_option("--rtol", options.rtol, "Stop at this relative residual");
  command.add_option("--atol", options.atol, "Or at this residual");
  command.add_option("--max-iterations", options.max_iterations);
  command.add_option("--solution", options.solution, "Write the x with the smallest residual to this file");
}

std::vector<std::string> plain_preconditioners() {
  return {"none", "jacobi", "block-jacobi", "chebyshev", "ilu", "gauss-seidel", "amg"};
}

void add_solve_options(CLI::App& command, Options& options) {
  std::vector<std::string> preconditioners = plain_preconditioners();
  preconditioners.emplace_back("saddle-point");
  add_iteration_options(command, options, preconditioners);
  command.add_option("--solver", options.solver)->check(CLI::IsMember({"cg", "bicgstab", "gmres", "minres"}));
  command.add_option("--restart", options.restart, "Of gmres");
  command.add_option("--schur", options.schur,
                     "A Matrix Market file: what saddle-point takes for the Schur complement");
  command.add_option(
      "--rhs", options.rhs,
      "A Matrix Market file of one or more columns, or ones; by default the problem's load, or else A times ones");
  command.add_option("--columns", options.load_cases, "Make this many load cases of one, and solve them at once")
      ->check(CLI::Range(1, 100000))
      ->default_str("");
  command.add_flag("--constrained", options.constrained,
                   "Solve through Constrained, which fixes the unloaded rows that have only a diagonal value");
  command.add_flag("--amg-single")->description("Has no effect");
  command.add_option("--amg-cycles")->description("Has no effect")->check(CLI::NonNegativeNumber);
}

void add_modes_options(CLI::App& command, Options& options) {
  options.solver = "lobpcg";
  options.preconditioner = "amg";
  options.rtol = 1e-6;
  options.max_iterations = 1000;
  add_iteration_options(command, options, plain_preconditioners());
  command.add_option("--count", options.mode_count, "Of the modes")->check(CLI::Range(1, 4096));
  command.add_option("--mass", options.mass,
                     "A Matrix Market file; by default a mesh problem's own, or else the identity");
}

/// A file that would be ignored is more likely a mistake.
void refuse_unused_files(const Options& options) {
  if (!options.schur.empty() && options.preconditioner != "saddle-point")
    throw CLI::ValidationError("--schur needs --preconditioner saddle-point");
  if (!(options.coordinates.empty() && options.near_null_space.empty()) && !options.uses_multigrid())
    throw CLI::ValidationError("--coordinates and --near-null-space need --preconditioner amg or saddle-point");
}

}  // namespace

std::vector<std::string> Options::input_files() const {
  std::vector<std::string> files = {rhs == "ones" ? "" : rhs, coordinates, near_null_space, schur, mass};
  std::erase(files, "");
  return files;
}

bool Options::wants(std::string_view kernel) const {
  if (!only.empty()) return std::find(only.begin(), only.end(), kernel) != only.end();
  if (kernel == "crs" || kernel == "tuned") return true;
  if (command == Command::modes) return false;
  const bool solve = command == Command::solve;
  if (kernel == "cusparse-plain" && !variant.transposed) return false;
  if (kernel == "petsc" || kernel == "hypre") return world().launched && (solve || kernel == "petsc");
  return !world().launched && (!solve || kernel == "cusparse-csr" || kernel == "kokkos-kernels");
}

const char* name_of(Values values) { return value_names.at(static_cast<int>(values)); }

const char* name_of(Layout layout) { return layout == Layout::left ? "left" : "right"; }

std::optional<ExitStatus> parse_options(int argc, char** argv, Options& options) {
  CLI::App app("Checks and times Nonzero beside other libraries.", "nonzero-bench");
  app.set_version_flag("--version", "nonzero-bench " NONZERO_VERSION);
  app.require_subcommand(1);
  app.footer(
      "Exit status: 0 all ok, 1 a check failed or a solve did not converge, 2 bad input.\nOptions that start with "
      "--kokkos- go to Kokkos.");
  Words words;
  Options of_modes;  // whose defaults differ
  of_modes.command = Command::modes;

  CLI::App& spmv = *app.add_subcommand("spmv", "The product y = A x");
  add_common_options(spmv, options, words);
  add_spmv_options(spmv, options, words.layout);
  CLI::App& solve = *app.add_subcommand("solve", "The solution of A x = b, from x = 0");
  add_common_options(solve, options, words);
  add_solve_options(solve, options);
  for (CLI::App* command : {&spmv, &solve})
    command->add_option("--plot", options.plot, "Draw the results in this SVG file");
  CLI::App& modes = *app.add_subcommand("modes", "The smallest eigenvalues of K x = lambda M x");
  add_common_options(modes, of_modes, words);
  add_modes_options(modes, of_modes);

  std::vector<std::string> arguments, for_kokkos;
  for (int i = argc - 1; i > 0; --i) {  // CLI11 takes them last first
    (std::string_view(argv[i]).starts_with("--kokkos-") ? for_kokkos : arguments).emplace_back(argv[i]);
  }
  try {
    app.parse(arguments);
    if (solve.parsed()) options.command = Command::solve;
    if (modes.parsed()) options = of_modes;
    refuse_unused_files(options);
  } catch (const CLI::ParseError& error) {
    std::ostringstream unseen;
    return app.exit(error, std::cout, world().rank == 0 ? std::cerr : unseen) == 0 ? all_ok : bad_input;
  }
  const auto& [values, precision, layout, partition] = words;
  options.kokkos_arguments = for_kokkos;
  options.problems = with_pairs_joined(options.problems);
  options.values = static_cast<Values>(std::find(value_names.begin(), value_names.end(), values) - value_names.begin());
  options.single_precision = precision == "single" || precision == "float";
  options.variant.mixed = precision == "mixed";
  options.variant.layout = layout == "right" ? Layout::right : Layout::left;
  options.partition_by_rows = partition == "rows";
  if (options.rounds == 0) options.rounds = options.command == Command::spmv ? 21 : 3;
  return std::nullopt;
}

}  // namespace bench

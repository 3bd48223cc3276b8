#include "options.hpp"

#include <nonzero/version.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <nonzero/core/error.hpp>
#include <string_view>

#include "core/names.hpp"
#include "kernel.hpp"
#include "table_flags.hpp"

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
  std::string solver = "cg", preconditioner = "none", preconditioner_of_modes = "amg";
  TableFlags flags;
};

void add_bandwidth_and_json(CLI::App& command, Options& options) {
  command
      .add_option("--bandwidth-mb", options.bandwidth_megabytes,
                  "The array that the read bandwidth is measured on: by default 1000 on a CPU, 2000 on a GPU")
      ->check(CLI::Range(2, 100000));
  command.add_option("--json", options.json, "Write the results to this file");
}

void add_common_options(CLI::App& command, Options& options, Words& words) {
  command
      .add_option("PROBLEM", options.problems,
                  "A .mtx or .mtx.gz file, or laplace2d:N, poisson7:N, hex27:N, elasticity-hex:N, cloud:N,\n"
                  "cloud-shuffled:N, elasticity-cloud:N, power-law:N, roof:N, thin-roof:N, or with\n"
                  ":FILE:REFINEMENTS one of mesh, poisson-p1, poisson-p2, elasticity-p1, elasticity-p2 and maxwell")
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
  words.flags.add(command, table_of(options.sellp));
  words.flags.add(command, table_of(options.tune));
  command.add_flag("--explain", options.explain,
                   "Print the tuner's and the preconditioner's reports, and each way that a peer was run");
  command.add_option("--rounds", options.rounds, "Timings of each kernel: by default 21 for spmv, 3 otherwise")
      ->check(positive);
  add_bandwidth_and_json(command, options);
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

void add_iteration_options(CLI::App& command, Options& options, TableFlags& flags, std::string& preconditioner) {
  std::vector<std::string_view> names;
  for (const auto& kind : nonzero::detail::PreconditionerChoice::all()) names.push_back(kind.name());
  command
      .add_option("--preconditioner", preconditioner,
                  nonzero::detail::one_of(names) + ", with any options: 'amg degree=3'")
      ->capture_default_str();
  flags.add_for_preconditioners(command);
  command.get_option("--coordinates")
      ->description(
          "A Matrix Market file, node by axis: for multigrid's rigid-body modes, or the columns of --gradient")
      ->each([&options](const std::string& file) { options.coordinates = file; })
      ->excludes("--near-null-space");
  command.add_option("--solution", options.solution, "Write the x with the smallest residual to this file");
}

void add_solve_options(CLI::App& command, Options& options, Words& words) {
  command
      .add_option("--solver", words.solver,
                  nonzero::detail::one_of(nonzero::detail::method_names()) + ", with any options")
      ->capture_default_str();
  words.flags.add(command, table_of(options.solve));
  add_iteration_options(command, options, words.flags, words.preconditioner);
  command.add_option(
      "--rhs", options.rhs,
      "A Matrix Market file of one or more columns, or ones; by default the problem's load, or else A times ones");
  command.add_option("--columns", options.load_cases, "Make this many load cases of one, and solve them at once")
      ->check(CLI::Range(1, 100000));
  command.add_flag("--constrained", options.constrained,
                   "Solve through Constrained, which fixes the unloaded rows that have only a diagonal value");
}

void add_modes_options(CLI::App& command, Options& options, Words& words) {
  words.flags.add(command, table_of(options.modes));
  add_iteration_options(command, options, words.flags, words.preconditioner_of_modes);
  command.add_option("--count", options.mode_count, "Of the modes")->check(CLI::Range(1, 4096))->capture_default_str();
  command.add_option("--mass", options.mass,
                     "A Matrix Market file; by default a mesh problem's own, or else the identity");
}

/// The library's own tables take them. A flag replaces the same option after a name.
void set_library_options(const Words& words, Options& options) {
  const bool of_modes = options.command == Command::modes;
  const nonzero::detail::OptionTable of_solver = of_modes ? table_of(options.modes) : table_of(options.solve);
  try {
    options.solver = of_modes ? "lobpcg" : nonzero::detail::choose_method(words.solver, of_solver);
    words.flags.apply(of_solver);
    words.flags.apply(table_of(options.tune));
    words.flags.apply(table_of(options.sellp));
    words.flags.choose_preconditioner(of_modes ? words.preconditioner_of_modes : words.preconditioner, options);
  } catch (const nonzero::Error& error) {
    throw CLI::ValidationError(error.what());
  }
  // The partition and the peers get the same nodes as our multigrid.
  if (options.blocksize == 0 && options.takes("block_size"))
    options.blocksize = *options.chosen.table().member<int>("block_size");
}

}  // namespace

bool Options::takes(std::string_view option) const {
  return nonzero::detail::PreconditionerChoice(chosen).table().find(option) != nullptr;
}

std::string Options::file_for(std::string_view option) const { return files.contains(option) ? files.at(option) : ""; }

std::vector<std::string> Options::input_files() const {
  std::vector<std::string> paths = {rhs == "ones" ? "" : rhs, coordinates, mass};
  for (const auto& [option, path] : files) paths.push_back(path);
  std::erase(paths, "");
  return paths;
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
      "--kokkos- go to Kokkos. docs/options.md describes those of the library.");
  Words words;

  CLI::App& spmv = *app.add_subcommand("spmv", "The product y = A x");
  add_common_options(spmv, options, words);
  add_spmv_options(spmv, options, words.layout);
  CLI::App& solve = *app.add_subcommand("solve", "The solution of A x = b, from x = 0");
  add_common_options(solve, options, words);
  add_solve_options(solve, options, words);
  for (CLI::App* command : {&spmv, &solve})
    command->add_option("--plot", options.plot, "Draw the results in this SVG file");
  CLI::App& modes = *app.add_subcommand("modes", "The smallest eigenvalues of K x = lambda M x");
  add_common_options(modes, options, words);
  add_modes_options(modes, options, words);
  CLI::App& check = *app.add_subcommand("check", "Try every kernel on this machine, and write nonzero-check.json");
  add_bandwidth_and_json(check, options);
  check.add_flag("--no-benchmark", options.skip_benchmark, "Leave out the timed runs on large problems");

  std::vector<std::string> arguments, for_kokkos;
  for (int i = argc - 1; i > 0; --i) {  // CLI11 takes them last first
    (std::string_view(argv[i]).starts_with("--kokkos-") ? for_kokkos : arguments).emplace_back(argv[i]);
  }
  try {
    app.parse(arguments);
    if (solve.parsed()) options.command = Command::solve;
    if (modes.parsed()) options.command = Command::modes;
    if (check.parsed()) options.command = Command::check;
    if (check.parsed() && options.json.empty()) options.json = "nonzero-check.json";
    set_library_options(words, options);
  } catch (const CLI::ParseError& error) {
    std::ostringstream unseen;
    return app.exit(error, std::cout, world().rank == 0 ? std::cerr : unseen) == 0 ? all_ok : bad_input;
  }
  const std::string &values = words.values, &precision = words.precision;
  options.kokkos_arguments = for_kokkos;
  options.problems = with_pairs_joined(options.problems);
  options.values = static_cast<Values>(std::find(value_names.begin(), value_names.end(), values) - value_names.begin());
  options.single_precision = precision == "single" || precision == "float";
  options.variant.mixed = precision == "mixed";
  options.variant.layout = words.layout == "right" ? Layout::right : Layout::left;
  options.partition_by_rows = words.partition == "rows";
  if (options.rounds == 0) options.rounds = options.command == Command::spmv ? 21 : 3;
  return std::nullopt;
}

}  // namespace bench

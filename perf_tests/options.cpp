#include "options.hpp"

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

void add_common_options(CLI::App& command, Options& options, std::string& values, std::string& precision) {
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
  command.add_option("--values", values, "The values of generated problems")
      ->check(CLI::IsMember(std::vector<std::string>(value_names.begin(), value_names.end())))
      ->capture_default_str();
  command
      .add_option("--precision", precision,
                  "mixed is float values under double vectors. A complex file runs in complex arithmetic")
      ->check(CLI::IsMember({"double", "single", "float", "mixed"}))
      ->capture_default_str();
  const CLI::Range positive(1, 100000);
  command
      .add_option("--blocksize", options.blocksize, "Of bsr, amg and the peers; by default the problem's dofs a node")
      ->check(positive);
  command.add_option("--slice-height", options.slice_height, "Of sellp")->check(positive)->capture_default_str();
  command.add_option("--alignment", options.alignment, "The width of each slice of sellp is a multiple of it")
      ->check(positive)
      ->capture_default_str();
  command.add_option("--choice", options.choice, "Make tuned replay this choice");
  command.add_flag("--reproducible", options.reproducible, "Make tuned choose by rule, without measuring");
  command.add_flag("--explain", options.explain,
                   "Print the tuner's and the preconditioner's reports, and each way that a peer was run");
  command.add_option("--rounds", options.rounds, "Timings of each kernel: by default 21 for spmv, 3 for solve")
      ->check(positive);
  command.add_option("--json", options.json, "Write the results to this file");
  command.add_option("--plot", options.plot, "Draw the results in this SVG file");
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

void add_solve_options(CLI::App& command, Options& options) {
  command.option_defaults()->always_capture_default();
  command.add_option("--solver", options.solver)->check(CLI::IsMember({"cg", "bicgstab", "gmres"}));
  command.add_option("--preconditioner", options.preconditioner)
      ->check(CLI::IsMember({"none", "jacobi", "block-jacobi", "chebyshev", "ilu", "gauss-seidel", "amg"}));
  command.add_option("--rtol", options.rtol, "Stop at this residual over |b|");
  command.add_option("--atol", options.atol, "Or at this residual");
  command.add_option("--max-iterations", options.max_iterations);
  command.add_option("--restart", options.restart, "Of gmres");
  command.add_flag("--preconditioned-residual", options.preconditioned_residual, "Apply the tolerances to that");
  command.add_flag("--amg-single", options.amg_single, "Keep the hierarchy of amg in single precision");
  command.add_option("--amg-cycles", options.amg_cycles, "That amg is told to expect; the default is one solve's");
  command.add_option("--rhs", options.rhs,
                     "A Matrix Market file, or ones; by default the problem's load, or else A times ones");
  command.add_option("--solution", options.solution, "Write the x with the smallest residual to this file");
}

}  // namespace

bool Options::wants(std::string_view kernel) const {
  if (!only.empty()) return std::find(only.begin(), only.end(), kernel) != only.end();
  if (kernel == "crs" || kernel == "tuned") return true;
  if (kernel == "cusparse-plain" && !variant.transposed) return false;
  if (kernel == "petsc" || kernel == "hypre") return world().launched && (solve || kernel == "petsc");
  return !world().launched && (!solve || kernel == "cusparse-csr" || kernel == "kokkos-kernels");
}

const char* name_of(Values values) { return value_names.at(static_cast<int>(values)); }

const char* name_of(Layout layout) { return layout == Layout::left ? "left" : "right"; }

std::optional<ExitStatus> parse_options(int argc, char** argv, Options& options) {
  CLI::App app("Checks and times Nonzero beside other libraries.", "nonzero-bench");
  app.require_subcommand(1);
  app.footer(
      "Exit status: 0 all ok, 1 a check failed or a solve did not converge, 2 bad input.\nOptions that start with "
      "--kokkos- go to Kokkos.");
  std::string values = "physical", precision = "double", layout = "left";

  CLI::App& spmv = *app.add_subcommand("spmv", "The product y = A x");
  add_common_options(spmv, options, values, precision);
  add_spmv_options(spmv, options, layout);
  CLI::App& solve = *app.add_subcommand("solve", "The solution of A x = b, from x = 0");
  add_common_options(solve, options, values, precision);
  add_solve_options(solve, options);

  std::vector<std::string> arguments;
  for (int i = argc - 1; i > 0; --i) {  // CLI11 takes them last first
    (std::string_view(argv[i]).starts_with("--kokkos-") ? options.kokkos_arguments : arguments).emplace_back(argv[i]);
  }
  try {
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    std::ostringstream unseen;
    return app.exit(error, std::cout, world().rank == 0 ? std::cerr : unseen) == 0 ? all_ok : bad_input;
  }
  options.problems = with_pairs_joined(options.problems);
  options.values = static_cast<Values>(std::find(value_names.begin(), value_names.end(), values) - value_names.begin());
  options.single_precision = precision == "single" || precision == "float";
  options.variant.mixed = precision == "mixed";
  options.variant.layout = layout == "right" ? Layout::right : Layout::left;
  options.solve = solve.parsed();
  if (options.rounds == 0) options.rounds = options.solve ? 3 : 21;
  return std::nullopt;
}

}  // namespace bench

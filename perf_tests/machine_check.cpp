#include "machine_check.hpp"

#include <iostream>
#include <nlohmann/json.hpp>
#include <nonzero/core/config.hpp>

#include "commands.hpp"
#include "machine.hpp"
#include "outputs.hpp"
#include "report/report.hpp"
#include "tuning/choice.hpp"

namespace bench {
namespace {

using nonzero::detail::Choice;
using nonzero::detail::join;

/// A command line of nonzero-bench, and why it cannot run here, if so.
struct Step {
  std::string command, hindrance = {};
  bool is_timed = false;
};

/// The products of `operands`, which are options and problems, in each form.
void add_products(std::vector<Step>& steps, const std::string& operands, const std::string& hindrance = {}) {
  const std::string without_float = NONZERO_HAS_FLOAT ? hindrance : "this build's NONZERO_SCALARS leaves out float";
  for (const char* form : {"", "--transpose ", "--columns 5 "})
    steps.push_back({join("spmv --rounds 1 ", form, operands), hindrance});
  steps.push_back({"spmv --rounds 1 --precision single " + operands, without_float});
}

void add_layouts(std::vector<Step>& steps, const Machine& machine) {
  for (int kind = Choice::slices; kind <= Choice::half_runs; ++kind) {
    for (const int block : {1, 3}) {
      const Choice choice{static_cast<Choice::Kind>(kind), block};
      if (choice.kind == Choice::half_tiles && block > 1) continue;
      const bool is_for_grids = choice.kind == Choice::diagonals || choice.kind == Choice::half_diagonals;
      const char* const grid = block == 1 ? "hex27:13" : "elasticity-hex:7";
      const char* const mesh = block == 1 ? "cloud:16" : "elasticity-cloud:9";
      add_products(steps,
                   join("--only tuned --values ", choice.is_half() ? "symmetric" : "general", " --choice ",
                        choice.text(), " ", is_for_grids ? grid : mesh),
                   choice.is_for_cpus() && machine.is_gpu ? "its layout is for CPUs" : "");
    }
  }
}

std::vector<Step> steps_for(const Machine& machine, bool with_benchmark) {
  std::vector<Step> steps;
  add_products(steps, "--only crs,crs-portable,coo,ell,sellp,hyb,bsr,tuned --values general elasticity-cloud:9");
  add_products(steps, "--only crs,crs-portable,coo,hyb,tuned --values general power-law:5000");
  add_products(steps, "--only tuned --values general --choice v1:slices,reordered cloud-shuffled:16");
  add_layouts(steps, machine);
  steps.push_back({"spmv --rounds 1 --only crs,tuned --columns 8 --layout right elasticity-cloud:9"});
  for (const char* solve :
       {"--solver cg --preconditioner jacobi poisson7:12", "--solver minres --preconditioner chebyshev poisson7:12",
        "--solver bicgstab --preconditioner ilu poisson7:12",
        "--solver gmres --preconditioner block-jacobi elasticity-hex:4",
        "--preconditioner amg --max-iterations 30 poisson-p2:box:12:0",
        "--preconditioner amg --max-iterations 40 --columns 3 --constrained elasticity-hex:12",
        "--preconditioner amg --max-iterations 70 --rtol 1e-6 roof:25",
        "--preconditioner auxiliary-space --max-iterations 20 maxwell:box:8:0"}) {
    steps.push_back({join("solve --rounds 1 --only crs,tuned ", solve)});
  }
  if (with_benchmark) {
    for (const char* timed :
         {"spmv --rounds 5 poisson7:100 elasticity-hex:32 cloud:64",
          "solve --only crs --preconditioner amg --max-iterations 40 poisson7:100 elasticity-hex:32"})
      steps.push_back({.command = timed, .is_timed = true});
  }
  return steps;
}

Options options_of(const std::string& command, char* program) {
  std::istringstream text(command);
  std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
  std::vector<char*> arguments = {program};
  for (std::string& word : words) arguments.push_back(word.data());
  Options options;
  if (parse_options(static_cast<int>(arguments.size()), arguments.data(), options))
    throw nonzero::Error("its command line is refused");
  return options;
}

/// What is wrong with our kernels' results, or nothing.
std::string faults_in(const ProblemResults& problem) {
  std::string faults;
  for (const Result& result : problem.results) {
    if (!result.verdict.ok && !is_peer(result.kernel))
      faults += join(result.kernel, " on ", problem.name, " has the error ", result.verdict.error, ". ");
  }
  for (const Missing& missing : problem.missing) {
    if (!is_peer(missing.kernel)) faults += join(missing.kernel, " on ", problem.name, " was ", missing.reason, ". ");
  }
  return faults;
}

/// Returns its faults.
std::string take_step(const Step& step, char* program, Run& run) {
  try {
    const Options options = options_of(step.command, program);
    const bool solving = options.command != Command::spmv;
    run.solver = solving ? options.solver : "";
    run.preconditioner = options.preconditioner_in_full;
    std::string faults;
    for (const std::string& name : options.problems) {
      const ProblemResults& found =
          run.problems.emplace_back(run_command(parse_problem(name, options.values), options));
      if (step.is_timed) solving ? print_solves(found, false) : print_problem(run.machine, found, false);
      faults += faults_in(found);
    }
    return faults;
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

ExitStatus check_machine(const Options& options, char* program) {
  if (world().launched) throw nonzero::Error("check runs in one process, without mpirun");
  check_outputs(options, {});
  const KokkosScope kokkos(program, options.kokkos_arguments);
  const Machine machine = describe_machine(1e6 * options.bandwidth_megabytes);
  print_machine(machine);

  auto report = nlohmann::ordered_json::parse(to_json({machine, "", ""}));
  report["machine"]["compiler"] = __VERSION__;
  std::map<std::string, int> counts;
  for (const Step& step : steps_for(machine, !options.skip_benchmark)) {
    report["steps"].push_back({{"command", step.command}, {"status", "did not end"}, {"cause", ""}});
    write_output(options.json, report.dump(2) + "\n");
    Run run{machine, "", ""};
    const std::string cause = step.hindrance.empty() ? valid_utf8(take_step(step, program, run)) : step.hindrance;
    const std::string status = !step.hindrance.empty() ? "skipped" : cause.empty() ? "passed" : "failed";
    ++counts[status];
    report["steps"].back().update({{"status", status}, {"cause", cause}});
    auto found = nlohmann::ordered_json::parse(to_json(run));
    for (auto& result : found["results"]) {
      result["command"] = step.command;
      report["results"].push_back(result);
    }
    clear_progress();
    if (status == "failed") std::cout << "failed: nonzero-bench " << step.command << "\n  " << cause << std::endl;
  }
  write_output(options.json, report.dump(2) + "\n");
  std::cout << "\nOf the checks, " << counts["passed"] << " passed, " << counts["failed"] << " failed and "
            << counts["skipped"] << " were skipped. " << options.json << " has them all.\n";
  return counts["failed"] == 0 ? all_ok : check_failed;
}

}  // namespace bench

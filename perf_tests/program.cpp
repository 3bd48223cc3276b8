#include "program.hpp"

#include <iostream>

#include "commands.hpp"
#include "machine.hpp"
#include "machine_check.hpp"
#include "outputs.hpp"
#include "report/report.hpp"

namespace bench {
namespace {

ExitStatus complain(const std::exception& error) {
  clear_progress();
  const bool shared = dynamic_cast<const nonzero::detail::SharedError*>(&error) != nullptr;
  if (!shared || world().rank == 0) std::cerr << "nonzero-bench: " << error.what() << '\n';
  if (!shared && world().size > 1) abort_all(bad_input);
  return bad_input;
}

ExitStatus run_all(const Options& options, char* program) {
  std::vector<Problem> problems;
  nonzero::detail::together(world().ranks, [&] {
    for (const std::string& name : options.problems) problems.push_back(parse_problem(name, options.values));
    if (world().rank == 0) check_outputs(options, problems);
  });

  const KokkosScope kokkos(program, options.kokkos_arguments);
  show_progress("measuring the read bandwidth");
  const bool solving = options.command != Command::spmv;
  Run run{describe_machine(1e6 * options.bandwidth_megabytes), solving ? options.solver : "",
          options.preconditioner_in_full};
  print_machine(run.machine);
  ExitStatus status = all_ok;
  for (const Problem& problem : problems) {
    try {
      show_progress(problem.name + (problem.family.empty() ? ": reading" : ": generating"));
      const ProblemResults& found = run.problems.emplace_back(run_command(problem, options));
      solving ? print_solves(found, options.explain) : print_problem(run.machine, found, options.explain);
      for (const Result& result : found.results) status = std::max(status, result.verdict.ok ? all_ok : check_failed);
    } catch (const std::exception& error) {
      status = complain(error);  // the other problems' results are kept
    }
  }
  if (run.problems.empty()) return status;
  print_means(run);
  std::fflush(stdout);
  write_output(options.json, to_json(run));
  write_output(options.plot, solving ? to_convergence_svg(run) : to_speed_svg(run));
  return status;
}

}  // namespace

int run_program(int argc, char** argv) {
  const MpiScope mpi;
  try {
    Options options;
    if (const auto status = parse_options(argc, argv, options)) return *status;
    return options.command == Command::check ? check_machine(options, argv[0]) : run_all(options, argv[0]);
  } catch (const std::exception& error) {
    return complain(error);
  }
}

}  // namespace bench

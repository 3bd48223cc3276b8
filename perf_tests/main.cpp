// nonzero-bench: checks and times Nonzero beside other libraries.
#include <iostream>
#include <nonzero/core/detail/compiled.hpp>
#include <nonzero/io/detail/text_file.hpp>
#include <set>

#include "commands.hpp"
#include "machine.hpp"
#include "report/report.hpp"

namespace bench {
namespace {

template <class Scalar>
ProblemResults run_as(const Problem& problem, const Options& options) {
  if constexpr (nonzero::detail::is_compiled<Scalar>) {
    return options.solve ? run_solve<Scalar>(problem, options) : run_spmv<Scalar>(problem, options);
  } else {
    throw nonzero::Error(nonzero::detail::join(problem.name, " needs ", problem.complex ? "complex_" : "",
                                               options.single_precision ? "float" : "double",
                                               ", which this build's NONZERO_SCALARS leaves out"));
  }
}

ProblemResults run_problem(const Problem& problem, const Options& options) {
  if (options.single_precision) {
    return problem.complex ? run_as<Kokkos::complex<float>>(problem, options) : run_as<float>(problem, options);
  }
  return problem.complex ? run_as<Kokkos::complex<double>>(problem, options) : run_as<double>(problem, options);
}

ExitStatus complain(const std::exception& error) {
  clear_progress();
  const bool shared = dynamic_cast<const nonzero::detail::SharedError*>(&error) != nullptr;
  if (!shared || world().rank == 0) std::cerr << "nonzero-bench: " << error.what() << '\n';
  if (!shared && world().size > 1) abort_all(bad_input);
  return bad_input;
}

/// Refuses an output that cannot be written or that would replace other work, before any is done.
void check_outputs(const Options& options) {
  if (!options.solution.empty() && options.problems.size() > 1) throw nonzero::Error("--solution takes one problem");
  std::vector<std::string> inputs = options.problems;
  inputs.push_back(options.rhs);
  std::set<std::filesystem::path> outputs;
  for (const std::string& path : {options.json, options.plot, options.solution}) {
    if (path.empty()) continue;
    std::error_code absent;
    for (const std::string& input : inputs) {
      if (std::filesystem::equivalent(path, input, absent))
        throw nonzero::Error(path + " is both an input and an output");
    }
    const nonzero::detail::OutputFile trial("bench", path);
    if (!outputs.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second)
      throw nonzero::Error(path + " is given to two of --json, --plot and --solution");
  }
}

void write_output(const std::string& path, const std::string& text) {
  if (path.empty() || world().rank > 0) return;
  nonzero::detail::OutputFile file("bench", path);
  file.write(text);
  file.commit();
}

ExitStatus run_all(Options options, char* program) {
  std::vector<Problem> problems;
  nonzero::detail::together(world().ranks, [&] {
    for (const std::string& name : options.problems) problems.push_back(parse_problem(name, options.values));
    if (world().rank == 0) check_outputs(options);
  });

  std::vector<char*> arguments = {program};
  for (std::string& argument : options.kokkos_arguments) arguments.push_back(argument.data());
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  const Kokkos::ScopeGuard kokkos(count, arguments.data());

  show_progress("measuring the read bandwidth");
  Run run{describe_machine(), options.solve ? options.solver : "", options.preconditioner};
  print_machine(run.machine);
  ExitStatus status = all_ok;
  for (const Problem& problem : problems) {
    try {
      const ProblemResults& found = run.problems.emplace_back(run_problem(problem, options));
      options.solve ? print_solves(found, options.explain) : print_problem(run.machine, found, options.explain);
      for (const Result& result : found.results) status = std::max(status, result.verdict.ok ? all_ok : check_failed);
    } catch (const std::exception& error) {
      status = complain(error);  // the other problems' results are kept
    }
  }
  if (run.problems.empty()) return status;
  print_means(run);
  std::fflush(stdout);
  write_output(options.json, to_json(run));
  write_output(options.plot, options.solve ? to_convergence_svg(run) : to_speed_svg(run));
  return status;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  const bench::MpiScope mpi;
  try {
    bench::Options options;
    if (const auto status = bench::parse_options(argc, argv, options)) return *status;
    return bench::run_all(options, argv[0]);
  } catch (const std::exception& error) {
    return bench::complain(error);
  }
}

#include <unistd.h>

#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <set>

#include "report/report.hpp"

namespace bench {
namespace {

const Result* find_result(const ProblemResults& problem, std::string_view kernel) {
  for (const Result& result : problem.results) {
    if (result.kernel == kernel) return &result;
  }
  return nullptr;
}

void print_heading(const ProblemResults& problem) {
  clear_progress();
  std::printf("\n%s: %" PRId64 " x %" PRId64 ", %" PRId64 " entries, %s\n", problem.name.c_str(), problem.rows,
              problem.cols, problem.entries, describe(problem).c_str());
  if (!problem.partition.empty()) std::printf("  %s\n", problem.partition.c_str());
}

void print_speedup(double speedup) { speedup > 0 ? std::printf("%11.2fx", speedup) : std::printf("%12s", "-"); }

void print_missing_and_phases(const ProblemResults& problem) {
  for (const Missing& m : problem.missing) std::printf("  %-15s %s\n", m.kernel.c_str(), m.reason.c_str());
  for (const Result& r : problem.results) {
    if (!r.phases) continue;
    std::printf("  %s: local product %s, packing %s, waiting %s, reductions %s\n", r.kernel.c_str(),
                duration(r.phases->local).c_str(), duration(r.phases->packing).c_str(),
                duration(r.phases->waiting).c_str(), duration(r.phases->reductions).c_str());
  }
}

void print_reports(const ProblemResults& problem, bool explain) {
  for (const Result& r : problem.results) std::fputs(explain ? r.report.c_str() : "", stdout);
  std::fflush(stdout);
}

void print_payback(const ProblemResults& problem) {
  const Result *const crs = find_result(problem, "crs"), *const tuned = find_result(problem, "tuned");
  if (crs == nullptr || tuned == nullptr || !problem.are_comparable(*crs, *tuned)) return;
  const double tuning = tuned->setup_seconds - (world().launched ? crs->setup_seconds : 0);  // less the distribution
  std::printf("  tuning costs %.0f crs products and update_values %.1f; ", tuning / crs->seconds,
              tuned->update_seconds / crs->seconds);
  if (tuned->seconds < 0.98 * crs->seconds) {
    std::printf("it breaks even after %.0f\n", tuning / (crs->seconds - tuned->seconds));
  } else {
    std::printf("it does not pay back\n");
  }
}

/// What the table of solves has no column for.
void print_remarks(const ProblemResults& problem, bool explain) {
  std::set<std::string> said;
  for (const Result& r : problem.results) {
    if (problem.counts_setup && r.update_seconds > 0 && problem.speedup(r) > 0) {
      const double step = r.update_seconds + r.seconds;
      std::printf("  %s: update plus solve takes %s, %.2fx the speed of the best peer's set-up plus solve\n",
                  r.kernel.c_str(), duration(step).c_str(), problem.speedup(r) * problem.cost(r) / step);
    }
    if (r.one_by_one_seconds > 0) {
      std::printf("  %s: one after another the %d columns take %s; at once they are %.2fx as fast\n", r.kernel.c_str(),
                  problem.variant.columns, duration(r.one_by_one_seconds).c_str(), r.one_by_one_seconds / r.seconds);
    }
    if (!r.outcome.eigenvalues.empty()) {
      std::printf("  %s: eigenvalues", r.kernel.c_str());
      for (const double eigenvalue : r.outcome.eigenvalues) std::printf(" %.9g", eigenvalue);
      std::printf("\n");
    }
    for (const std::string& note : r.notes()) {
      if (!explain && said.insert(note).second) std::printf("  %s\n", note.c_str());
    }
  }
}

/// Without a `peer`, over each problem's best. 0 unless both ran every problem.
double mean_speedup(const Run& run, std::string_view kernel, std::string_view peer) {
  double logarithms = 0;
  for (const ProblemResults& problem : run.problems) {
    const Result* const ours = find_result(problem, kernel);
    if (ours == nullptr || problem.speedup(*ours, peer) == 0) return 0;
    logarithms += std::log(problem.speedup(*ours, peer));
  }
  return std::exp(logarithms / static_cast<double>(run.problems.size()));
}

}  // namespace

std::string describe(const ProblemResults& problem) {
  const Variant& v = problem.variant;
  std::string text = problem.scalar + ", " + problem.values + " values" + (v.mixed ? " rounded to float" : "");
  if (v.columns > 1) text += ", " + std::to_string(v.columns) + " columns in layout " + name_of(v.layout);
  return v.transposed ? text + ", transposed" : text;
}

std::string duration(double seconds) {
  std::array<char, 32> text{};
  const int scale = seconds < 1e-3 ? 0 : seconds < 1 ? 1 : 2;
  const double value = seconds * std::array{1e6, 1e3, 1.0}.at(scale);
  std::snprintf(text.data(), text.size(), "%.*f %s", value < 10 ? 2 : 1, value, std::array{"us", "ms", "s"}.at(scale));
  return text.data();
}

void show_progress(const std::string& text) {
  using Clock = std::chrono::steady_clock;
  static Clock::time_point last = Clock::now();
  if (world().rank > 0) return;
  if (isatty(STDERR_FILENO) != 0) {
    std::fprintf(stderr, "\r\033[K%.78s", text.c_str());
  } else if (Clock::now() - last > std::chrono::seconds(5)) {
    last = Clock::now();
    std::fprintf(stderr, "%s\n", text.c_str());
  }
}

void clear_progress() {
  if (isatty(STDERR_FILENO) != 0) std::fputs("\r\033[K", stderr);
}

void print_machine(const Machine& machine) {
  clear_progress();
  std::printf("%s; Kokkos %s, %s, %s%d threads; read bandwidth %.1f GB/s\n", machine.device.c_str(),
              machine.kokkos_version.c_str(), machine.backend.c_str(),
              world().launched ? (std::to_string(machine.ranks) + " ranks of ").c_str() : "", machine.concurrency,
              machine.read_bandwidth / 1e9);
  std::fflush(stdout);
}

void print_problem(const Machine& machine, const ProblemResults& problem, bool explain) {
  print_heading(problem);
  std::printf("  %-15s %10s %7s %8s %9s %10s %12s  %s\n", "kernel", "median", "spread", "GFLOP/s", "bandwidth",
              "set-up", "vs best peer", "check");

  for (const Result& r : problem.results) {
    std::printf("  %-15s %10s %6.1f%% %8.1f %8.0f%% %10s ", r.kernel.c_str(), duration(r.seconds).c_str(),
                100 * r.spread, problem.gflops(r), 100 * r.bytes / r.seconds / machine.read_bandwidth,
                duration(r.setup_seconds).c_str());
    print_speedup(problem.speedup(r));
    r.verdict.ok ? std::printf("  ok") : std::printf("  failed (error %.1e)", r.verdict.error);
    std::printf("%s%s\n", r.note.empty() ? "" : "     ", r.note.c_str());
  }
  print_missing_and_phases(problem);
  print_payback(problem);
  print_reports(problem, explain);
}

void print_solves(const ProblemResults& problem, bool explain) {
  print_heading(problem);
  std::printf("  %-15s %10s %7s %10s %10s %10s %10s %7s %9s %12s  %s\n", "kernel", "solve", "spread", "iterations",
              "set-up", "both", "update", "memory", "residual", "vs best peer", "status");

  for (const Result& r : problem.results) {
    std::printf("  %-15s %10s %6.1f%% %10d %10s %10s %10s ", r.kernel.c_str(), duration(r.seconds).c_str(),
                100 * r.spread, r.outcome.iterations, duration(r.setup_seconds).c_str(),
                duration(r.setup_seconds + r.seconds).c_str(),
                r.update_seconds > 0 ? duration(r.update_seconds).c_str() : "-");
    r.peak_bytes > 0 ? std::printf("%6.2fx", r.peak_bytes / problem.matrix_bytes) : std::printf("%7s", "-");
    std::printf(" %9.1e ", r.verdict.error);
    print_speedup(problem.speedup(r));
    std::printf("  %s%s%s%s\n", r.outcome.status.c_str(),
                r.outcome.status == "converged" && !r.verdict.ok ? ", but failed the check" : "",
                r.note.empty() ? "" : "     ", r.note.c_str());
  }
  for (const Result& r : problem.results) {
    if (r.outcome.cause.empty()) continue;
    std::printf("  %s, %s: %s\n", r.kernel.c_str(), r.outcome.status.c_str(), r.outcome.cause.c_str());
  }
  print_missing_and_phases(problem);
  print_remarks(problem, explain);
  print_reports(problem, explain);
}

void print_means(const Run& run) {
  std::string heading = "\nGeometric means over " + std::to_string(run.problems.size()) + " problems" +
                        (run.problems[0].counts_setup ? ", of set-up plus solve\n" : "\n");
  for (const std::string_view kernel : kernel_names) {
    std::vector<std::pair<std::string, double>> means;
    for (const std::string_view peer : kernel_names) {
      const double mean =
          run.problems.size() > 1 && !is_peer(kernel) && is_peer(peer) ? mean_speedup(run, kernel, peer) : 0;
      if (mean > 0) means.emplace_back(peer, mean);
    }
    if (means.empty()) continue;
    if (means.size() > 1) means.emplace(means.begin(), "the best peer on each", mean_speedup(run, kernel, {}));
    std::printf("%s  %-15s", std::exchange(heading, "").c_str(), std::string(kernel).c_str());
    for (std::size_t k = 0; k < means.size(); ++k)
      std::printf("%s %.2fx %s", k > 0 ? "," : "", means[k].second, means[k].first.c_str());
    std::printf("\n");
  }
}

}  // namespace bench

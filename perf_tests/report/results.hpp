// What a run of the benchmark found.
#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include "check.hpp"
#include "solving.hpp"

namespace bench {

struct Machine {
  std::string device, backend, kokkos_version, nonzero_version;
  int concurrency = 0, ranks = 1;
  double read_bandwidth = 0;  // bytes a second
  bool is_gpu = false;
};

struct Result {
  std::string kernel, note, report;
  double seconds = 0;  // the median
  double spread = 0;   // the distance between the quartiles, over the median
  double setup_seconds = 0, update_seconds = 0;
  double bytes = 0;  // that its products must move
  Verdict verdict;
  Layout layout = Layout::left;
  Outcome outcome = {};  // of a solve
  double products = 1;
  std::optional<Phases> phases = {};  // of our kernels under mpirun
  double peak_bytes = 0;              // of our solvers on all ranks, with the matrix
  double one_by_one_seconds = 0;      // of our solvers, for several columns

  /// The lines of the report that say why multigrid is a poor fit.
  std::vector<std::string> notes() const {
    std::vector<std::string> found;
    std::istringstream lines(report);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("note:")) found.push_back(line);
    }
    return found;
  }
};

struct Missing {
  std::string kernel, reason;
};

struct ProblemResults {
  std::string name, scalar, values;
  std::int64_t rows = 0, cols = 0, entries = 0;
  double flops = 0, vector_bytes = 0;
  bool one_core_a_rank = true;  // or one GPU, as petsc and hypre always use
  Variant variant = {};
  double matrix_bytes = 0;    // in CRS
  bool counts_setup = false;  // in comparisons, since multigrid trades set-up against solve
  std::string partition = {};
  std::vector<Result> results = {};
  std::vector<Missing> missing = {};

  double gflops(const Result& result) const { return flops * result.products / result.seconds / 1e9; }

  /// Whether two did the same work on the same cores: both are right, or both met the same iteration limit.
  bool are_comparable(const Result& a, const Result& b) const {
    const auto at_limit = [](const Result& r) { return r.outcome.status == "iteration limit"; };
    const auto has_all_cores = [&](const Result& r) {
      return one_core_a_rank || (r.kernel != "petsc" && r.kernel != "hypre");
    };
    return has_all_cores(a) && has_all_cores(b) && ((a.verdict.ok && b.verdict.ok) || (at_limit(a) && at_limit(b)));
  }

  /// The seconds that comparisons count.
  double cost(const Result& result) const { return result.seconds + (counts_setup ? result.setup_seconds : 0); }

  /// Over the fastest comparable peer, or over the one named; or 0.
  double speedup(const Result& result, std::string_view peer = {}) const {
    double best = 0;
    for (const Result& r : results) {
      const bool counts = peer.empty() ? is_peer(r.kernel) : r.kernel == peer;
      if (counts && are_comparable(result, r) && (best == 0 || cost(r) < best)) best = cost(r);
    }
    return best / cost(result);
  }
};

struct Run {
  Machine machine;
  std::string solver, preconditioner;  // empty for spmv
  std::vector<ProblemResults> problems = {};
};

}  // namespace bench

// What a run of the benchmark found.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check.hpp"
#include "solving.hpp"

namespace bench {

struct Machine {
  std::string device, backend, kokkos_version, nonzero_version;
  int concurrency = 0, ranks = 1;
  double read_bandwidth = 0;  // bytes a second
};

struct Result {
  std::string kernel, note, report;
  double seconds = 0;  // the median
  double spread = 0;   // the distance between the quartiles, over the median
  double setup_seconds = 0, update_seconds = 0;
  double bytes = 0;  // that its products must move
  Verdict verdict;
  Outcome outcome = {};  // of a solve
  double products = 1;
  std::optional<Phases> phases = {};  // of our kernels under mpirun

  /// Whether its time means something: it is right, or it did all the iterations that it was allowed.
  bool counts() const { return verdict.ok || outcome.status == "iteration limit"; }
};

struct Missing {
  std::string kernel, reason;
};

struct ProblemResults {
  std::string name, scalar, values;
  std::int64_t rows = 0, cols = 0, entries = 0;
  double flops = 0, vector_bytes = 0;
  std::vector<Result> results = {};
  std::vector<Missing> missing = {};

  double gflops(const Result& result) const { return flops * result.products / result.seconds / 1e9; }

  /// The time of the fastest peer that counts, or 0.
  double best_peer_seconds() const {
    double best = 0;
    for (const Result& r : results) {
      if (is_peer(r.kernel) && r.counts() && (best == 0 || r.seconds < best)) best = r.seconds;
    }
    return best;
  }
};

struct Run {
  Machine machine;
  std::string solver, preconditioner;  // empty for spmv
  std::vector<ProblemResults> problems = {};
};

}  // namespace bench

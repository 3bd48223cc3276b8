// What a run of the benchmark found.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check.hpp"
#include "kernel.hpp"

namespace bench {

struct Machine {
  std::string device, backend, kokkos_version, nonzero_version;
  int concurrency = 0;
  double read_bandwidth = 0;  // bytes a second
};

struct Result {
  std::string kernel, note, report;
  double seconds = 0;  // the median
  double spread = 0;   // the distance between the quartiles, over the median
  double setup_seconds = 0, update_seconds = 0;
  double bytes = 0;  // that a product must move
  Verdict verdict;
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

  double gflops(const Result& result) const { return flops / result.seconds / 1e9; }

  /// The time of the fastest peer that gave the right answer, or 0.
  double best_peer_seconds() const {
    double best = 0;
    for (const Result& r : results) {
      if (is_peer(r.kernel) && r.verdict.ok && (best == 0 || r.seconds < best)) best = r.seconds;
    }
    return best;
  }
};

struct Run {
  Machine machine;
  std::vector<ProblemResults> problems;
};

}  // namespace bench

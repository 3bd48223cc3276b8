// The ranks that the benchmark runs on. Without mpirun, or without MPI, there is one.
#pragma once

#include <functional>
#include <nonzero/core/detail/ranks.hpp>

namespace bench {

struct World {
  int rank = 0, size = 1;
  bool launched = false;                          // by mpirun or srun, so that our matrices are distributed
  const nonzero::detail::Ranks* ranks = nullptr;  // null unless it is
};
const World& world();

/// Starts MPI if a launcher started this program, and ends it. Only rank 0 then has a standard output.
class MpiScope {
 public:
  MpiScope();
  ~MpiScope();
  MpiScope(const MpiScope&) = delete;
  MpiScope& operator=(const MpiScope&) = delete;
};

/// For a peer that needs MPI in a single process too.
void start_mpi();

/// For a failure that the other ranks do not know of.
[[noreturn]] void abort_all(int status);

double sum_over_ranks(double value);
double largest_over_ranks(double value);

/// This rank's part of `count` rows, which come in nodes of `block`.
struct Span {
  int first, count;
};
Span span_of(int count, int block);

/// Seconds, as a mean over the ranks.
struct Phases {
  double local = 0, packing = 0, waiting = 0, reductions = 0;
};

/// Of one of `count` calls.
Phases measure_phases(int count, const std::function<void()>& work);

}  // namespace bench

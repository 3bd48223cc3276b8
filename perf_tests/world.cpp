#include "world.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#ifdef BENCH_HAS_MPI
#include <nonzero/mpi/detail/communicator.hpp>
#endif

namespace bench {
namespace {

World the_world;

}  // namespace

const World& world() { return the_world; }

double sum_over_ranks(double value) {
  if (the_world.launched) the_world.ranks->sum(&value, 1);
  return value;
}

Span span_of(int count, int block) {
  const auto start = [&](int rank) {
    return static_cast<int>(std::int64_t{count / block} * rank / the_world.size * block);
  };
  return {start(the_world.rank), start(the_world.rank + 1) - start(the_world.rank)};
}

#ifdef BENCH_HAS_MPI

void start_mpi() {
  int started = 0, provided = 0;
  MPI_Initialized(&started);
  if (started == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

MpiScope::MpiScope() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK"})
    the_world.launched = the_world.launched || std::getenv(variable) != nullptr;
  if (!the_world.launched) return;
  start_mpi();
  static const nonzero::detail::RanksOf all("bench", MPI_COMM_WORLD);
  the_world = {all.rank(), all.size(), true, &all};
  if (all.rank() > 0 && std::freopen("/dev/null", "w", stdout) == nullptr) abort_all(2);
}

MpiScope::~MpiScope() {
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) MPI_Finalize();
}

void abort_all(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::exit(status);
}

double largest_over_ranks(double value) {
  if (the_world.launched) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

Phases measure_phases(int count, const std::function<void()>& work) {
  nonzero::detail::Profile& profile = nonzero::detail::profile();
  largest_over_ranks(0);  // starts the ranks together
  profile = {.on = true};
  for (int i = 0; i < count; ++i) work();
  profile.on = false;
  const auto mean = [&](double seconds) { return sum_over_ranks(seconds) / the_world.size / count; };
  return {mean(profile.local), mean(profile.packing), mean(profile.waiting), mean(profile.reductions)};
}

#else

void start_mpi() {}
MpiScope::MpiScope() = default;
MpiScope::~MpiScope() = default;
void abort_all(int status) { std::exit(status); }
double largest_over_ranks(double value) { return value; }
Phases measure_phases(int /*count*/, const std::function<void()>& /*work*/) { return {}; }

#endif

}  // namespace bench

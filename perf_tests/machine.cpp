#include "machine.hpp"

#include <nonzero/version.h>
#include <fstream>
#include <nonzero/core/detail/arrays.hpp>

#include "threads.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;
using Exec = Kokkos::DefaultExecutionSpace;

std::string device_name() {
  if (!on_host<Exec>) return describe_gpu().name;
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name") && line.find(": ") != std::string::npos) return line.substr(line.find(": ") + 2);
  }
  return Exec::name();
}

constexpr double beyond_any_cache = on_host<Exec> ? 1e9 : 2e9;

/// The best of several passes over an array of `wanted_bytes`, if the memory has room for it.
double read_bandwidth(double wanted_bytes) {
  // A GPU's threads read side by side. A CPU thread reads whole cache lines, and needs several streams of them.
  constexpr Index lanes = on_host<Exec> ? 1 : 256, width = on_host<Exec> ? 8 : 1, steps = on_host<Exec> ? 4096 : 2;
  constexpr Index streams = 4, block = lanes * width * steps;
  const double bytes = std::min(
      wanted_bytes, -largest_over_ranks(-memory_capacity(on_host<Exec>)) / 4 / (on_host<Exec> ? world().size : 1));
  const Index blocks = static_cast<Index>(bytes / 8) / (block * streams);
  const Exec exec;
  const auto array = allocate<std::uint64_t, Exec>("bench::bandwidth", blocks * block * streams);
  std::uint64_t* const data = array.data();
  for_each(
      "bench::bandwidth::fill", exec, length(array),
      KOKKOS_LAMBDA(Index i) { data[i] = std::uint64_t(i) * 0x9e3779b97f4a7c15 | 1; });
  double best = 0;
  for (int pass = 0; pass < 5; ++pass) {
    constexpr int repeats = on_host<Exec> ? 1 : 10;
    exec.fence();
    largest_over_ranks(0);  // starts the ranks together
    const Kokkos::Timer timer;
    for (int i = 0; i < repeats; ++i) {
      for_each(
          "bench::bandwidth::read", exec, blocks * lanes, KOKKOS_LAMBDA(Index thread) {
            const std::uint64_t* at = data + thread / lanes * block + thread % lanes;
            std::uint64_t all = 0;
            for (Index step = 0; step < steps; ++step, at += lanes * width) {
              for (Index s = 0; s < streams; ++s) {
                prefetch(at + s * blocks * block, 1024);
                for (Index k = 0; k < width; ++k) all |= at[s * blocks * block + k];
              }
            }
            if (all == 0) data[0] = 1;  // never, but the compiler must load to know
          });
    }
    exec.fence();
    best = std::max(
        best, 8.0 * repeats * world().size * static_cast<double>(array.size()) / largest_over_ranks(timer.seconds()));
  }
  return best;
}

}  // namespace

KokkosScope::KokkosScope(char* program, std::vector<std::string> arguments) {
  std::vector<char*> words = {program};
  for (std::string& argument : arguments) words.push_back(argument.data());
  int count = static_cast<int>(words.size());
  words.push_back(nullptr);
  Kokkos::initialize(count, words.data());
}

KokkosScope::~KokkosScope() { Kokkos::finalize(); }

void in_parallel(int count, const std::function<void(int, int)>& work) {
  using Pieces = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for("bench::in_parallel", Pieces(0, divide_up(count, piece_length)), [&](Index piece) {
    work(static_cast<int>(piece * piece_length), static_cast<int>(smaller<Index>(count, (piece + 1) * piece_length)));
  });
  Kokkos::DefaultHostExecutionSpace().fence();
}

Machine describe_machine(double bytes) {
  return {.device = device_name(),
          .backend = Exec::name(),
          .kokkos_version = join(KOKKOS_VERSION / 10000, ".", KOKKOS_VERSION / 100 % 100, ".", KOKKOS_VERSION % 100),
          .nonzero_version = NONZERO_VERSION,
          .concurrency = static_cast<int>(Exec().concurrency()),
          .ranks = world().size,
          .read_bandwidth = read_bandwidth(bytes > 0 ? bytes : beyond_any_cache),
          .is_gpu = !on_host<Exec>};
}

}  // namespace bench

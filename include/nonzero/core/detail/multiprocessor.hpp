// How many teams of a kernel a GPU's multiprocessor holds at once. Kokkos refuses a launch whose bounds ask for more.
#pragma once

#include <algorithm>
#include <cstddef>

namespace nonzero::detail {

struct Multiprocessor {
  int threads, teams;
  std::size_t shared_bytes;

  /// For teams of `team_threads` that each ask for `scratch_bytes`. Kokkos adds a double for each thread, and two more.
  constexpr int teams_that_fit(int team_threads, std::size_t scratch_bytes) const {
    const std::size_t bytes = scratch_bytes + sizeof(double) * (team_threads + 2);
    return std::min({teams, threads / team_threads, static_cast<int>(shared_bytes / bytes)});
  }
};

/// Of an NVIDIA card; 90 stands for the compute capability 9.0. An unknown one gets the smallest limits.
constexpr Multiprocessor multiprocessor_of(int compute_capability) {
  constexpr std::size_t kb = 1024;
  switch (compute_capability) {
    case 70:
      return {2048, 32, 96 * kb};
    case 80:
      return {2048, 32, 164 * kb};
    case 86:
    case 89:
    case 120:
      return {1536, 16, 100 * kb};
    case 90:
    case 100:
      return {2048, 32, 228 * kb};
    default:
      return {1024, 16, 64 * kb};
  }
}

/// Of AMD's CDNA and RDNA cards, a compute unit has at least this.
inline constexpr Multiprocessor amd_compute_unit{2048, 16, std::size_t{64} * 1024};

/// HIP's launch bounds do not count teams, but the groups of `lanes` on each of a compute unit's four SIMD units.
constexpr int waves_for(int teams, int team_threads, int lanes) {
  return std::max(1, teams * team_threads / lanes / 4);
}

}  // namespace nonzero::detail

// Launching the kernels that are written for a GPU's teams. On a host, a team is one thread.
#pragma once

#include <nonzero/core/detail/parallel.hpp>
#include <nonzero/core/error.hpp>

namespace nonzero::detail {

/// Teams of `Threads`, each with `ScratchBytes` of shared memory. The compiler limits a thread's registers so that
/// `Wanted` teams fit a multiprocessor, or as many as the card can hold.
template <class Exec, int Threads, int Wanted = 1, std::size_t ScratchBytes = 0>
struct Teams {
  static constexpr std::size_t alignment = 16, requested = ScratchBytes == 0 ? 0 : ScratchBytes + alignment;
  static constexpr int resident = std::min(Wanted, built_multiprocessor.teams_that_fit(Threads, requested));
  static_assert(resident >= 1);

  using Bounds = Kokkos::LaunchBounds<Threads, Wanted == 1 ? 0 : resident_bound(resident, Threads)>;
  using Policy = Kokkos::TeamPolicy<Exec, Bounds>;
  using Team = typename Policy::member_type;

  static bool can_launch() { return DeviceTraits<Exec>::in_use().teams_that_fit(Threads, requested) >= resident; }

  /// Calls `body(team)` for `count` teams, whose threads form groups of `lanes`.
  template <class Body>
  static void launch(const char* label, const Exec& exec, Index count, const Body& body, int lanes = 1) {
    if (DeviceTraits<Exec>::runs_only_ranges()) refuse_thread(label);
    const Launching scope(exec);
    Policy policy(exec, static_cast<int>(count), on_host<Exec> ? 1 : Threads / lanes, lanes);
    if constexpr (requested > 0) policy.set_scratch_size(0, Kokkos::PerTeam(requested));
    Kokkos::parallel_for(label, policy, body);
  }

  /// Calls `body(thread)` for `count` threads that need no team, under the same bounds.
  template <class Body>
  static void launch_threads(const char* label, const Exec& exec, Index count, const Body& body) {
    const Launching scope(exec);
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<unsigned>, Bounds>(exec, 0, count), body);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T* scratch(const Team& team) {
    return static_cast<T*>(team.team_shmem().get_shmem_aligned(ScratchBytes, alignment));
  }
};

}  // namespace nonzero::detail

// A solver's sums on a GPU.
#pragma once

#include "solvers/parts.hpp"

namespace nonzero::detail {

/// Terms whose total goes to `then(state, total)`. If they are few, each team of the next sum adds them up for its own
/// copy of the state, which takes less time than launching a kernel for it.
template <class Then>
struct PartialSums {
  const double* terms = nullptr;
  Index count = 0;
  Then then = {};
};

struct Nothing {
  template <class State>
  KOKKOS_FUNCTION void operator()(State& /*state*/, double /*total*/) const {}
};

inline constexpr int summing_threads = 256;

/// The team that finishes last adds up the teams' sums, in their order, and calls `then`. Kokkos' own
/// reduction took 8 us for the shortest vectors on an H100, and reached 63% of the bandwidth on long ones.
template <class Sums, class Exec, class State, class Body, class Then, class First>
struct SumByTeams {
  static constexpr int parts = Reduced<Sums>::count;
  using Team = typename Teams<Exec, summing_threads>::Team;

  State* state;
  Body body;
  Then then;
  PartialSums<First> first;
  Index count;
  double* of_teams;  // the total takes the first team's place
  int* finished;
  bool is_whole;  // or other ranks have a share in the sums

  KOKKOS_FUNCTION static void add_up(const Team& team, Reduced<Sums>& own) {
    for (int k = 0; k < parts; ++k) team.team_reduce(Kokkos::Sum<double>(own.parts()[k]));
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int teams = team.league_size(), threads = on_host<Exec> ? 1 : summing_threads;
    State now = *state;
    if (now.stop != Stop::not_yet) return;
    if (first.count > 0) {
      double total = 0;
      for (int k = team.team_rank(); k < first.count; k += threads) total += first.terms[k];
      team.team_reduce(Kokkos::Sum<double>(total));
      first.then(now, total);
    }
    Reduced<Sums> own;
    for (Index part = team.league_rank() * threads + team.team_rank(); part < Parts<true>::count(count);
         part += teams * threads)
      Parts<true>::visit(&now, body, part, count, own.sums);
    add_up(team, own);
    if (teams > 1) {
      int before = 0;
      Kokkos::single(
          Kokkos::PerTeam(team),
          [&](int& earlier) {
            for (int k = 0; k < parts; ++k) of_teams[team.league_rank() * parts + k] = own.parts()[k];
            Kokkos::memory_fence();
            earlier = Kokkos::atomic_fetch_add(finished, 1);
          },
          before);
      if (before < teams - 1) return;
      Kokkos::memory_fence();
      own = Reduced<Sums>();
      for (int t = team.team_rank(); t < teams; t += threads) {
        for (int k = 0; k < parts; ++k) own.parts()[k] += static_cast<const volatile double*>(of_teams)[t * parts + k];
      }
      add_up(team, own);
    }
    if (team.team_rank() > 0) return;
    *finished = 0;
    for (int k = 0; k < parts; ++k) of_teams[k] = own.parts()[k];
    if (is_whole && now.stop == Stop::not_yet) then(now, own.sums);
    *state = now;
  }
};

}  // namespace nonzero::detail

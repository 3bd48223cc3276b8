// The kernels that a Krylov method is written in. Its scalars, a State derived from Progress, stay on the device,
// and the host enqueues several iterations before it looks. Once the State says stop, the kernels do nothing, so
// the result is that of the iteration that stopped.
#pragma once

#include <algorithm>

#include "solvers/parts.hpp"

namespace nonzero::detail {

template <class Exec, class State, class Body>
struct UpdateKernel {
  const State* state;
  Body body;
  Index count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index part) const { Parts<Exec>::visit(state, body, part, count); }
};

/// For CPUs: a body as `sum_over` takes it.
template <class State, class Body>
struct WithState {
  State state;
  Body body;

  template <class Sums>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Sums& sums) const {
    run_body<1, 0>(body, i, state, sums);
  }
};

/// For GPUs. The team that finishes last adds up the teams' sums, in their order, and calls `then`. Kokkos' own
/// reduction took 8 us for the shortest vectors on an H100, and reached 63% of the bandwidth on long ones.
template <class Sums, class Exec, class State, class Body, class Then>
struct SumByTeams {
  static constexpr int threads = 256, parts = Reduced<Sums>::count;
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<threads>>;
  using Team = typename Policy::member_type;

  State* state;
  Body body;
  Then then;
  Index count;
  double* of_teams;  // the total takes the first team's place
  int* finished;
  bool is_whole;  // or other ranks have a share in the sums

  KOKKOS_FUNCTION static void add_up(const Team& team, Reduced<Sums>& own) {
    for (int k = 0; k < parts; ++k) team.team_reduce(Kokkos::Sum<double>(own.parts()[k]));
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int teams = team.league_size();
    Reduced<Sums> own;
    for (Index part = team.league_rank() * threads + team.team_rank(); part < Parts<Exec>::count(count);
         part += teams * threads)
      Parts<Exec>::visit(state, body, part, count, own.sums);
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
    if (is_whole && state->stop == Stop::not_yet) then(*state, own.sums);
  }
};

template <class Scalar, class Exec, class State>
class Steps {
 public:
  Steps(const Cycle<Scalar, Exec>& cycle, const State& start)
      : c_(cycle),
        most_teams_(on_host<Exec> ? 0 : divide_up(cycle.exec.concurrency(), 512)),
        state_(cycle.workspace.template take<State>(1)),
        of_teams_(cycle.workspace.template take<double>(most_teams_ * most_sums)),
        finished_(cycle.workspace.template take<int>(1)) {
    fill(c_.exec, state_, 1, start);
    fill(c_.exec, finished_, 1, 0);
  }

  /// `body(i, state)` for each element.
  template <class Body>
  void update(const char* label, const Body& body) const {
    for_each(label, c_.exec, Parts<Exec>::count(c_.n), UpdateKernel<Exec, State, Body>{state_, body, c_.n});
  }

  /// `body(i, state, sums)` for each of `count`, and once they are all summed, `then(state, sums)`.
  template <class Sums, class Body, class Then>
  void sum(const char* label, Index count, const Body& body, const Then& then) const {
    static_assert(Reduced<Sums>::count <= most_sums);
    State* const state = state_;
    if constexpr (on_host<Exec>) {
      if (read(state).stop != Stop::not_yet) return;
      then(*state, sum_over<Sums>(label, c_.exec, c_.ranks, count, WithState<State, Body>{*state, body}));
    } else {
      using Kernel = SumByTeams<Sums, Exec, State, Body, Then>;
      const Index teams = std::clamp<Index>(divide_up(Parts<Exec>::count(count), Kernel::threads), 1, most_teams_);
      Kokkos::parallel_for(label, typename Kernel::Policy(c_.exec, static_cast<int>(teams), Kernel::threads),
                           Kernel{state, body, then, count, of_teams_, finished_, c_.ranks == nullptr});
      if (c_.ranks != nullptr) finish_across_ranks(read(reinterpret_cast<const Reduced<Sums>*>(of_teams_)), then);
    }
  }

  template <class Sums, class Then>
  void finish_across_ranks(Reduced<Sums> all, const Then& then) const {
    c_.ranks->sum(all.parts(), all.count);
    State* const state = state_;
    for_each(
        "Nonzero::solver::scalars", c_.exec, 1, NONZERO_LAMBDA(Index) {
          if (state->stop == Stop::not_yet) then(*state, all.sums);
        });
  }

  /// Calls `iteration(j)` from j = 0 until the state says stop, or `limit` times. Returns the last state.
  template <class Iteration>
  State iterate(int limit, const Iteration& iteration) const {
    Progress seen = c_.start;
    for (int j = 0;;) {
      for (const int end = j + std::min(batch(seen), limit - j); j < end; ++j) iteration(j);
      const State state = read(state_);
      const bool unwanted = c_.monitor && state.iterations > seen.iterations && !c_.monitor(state);
      if (unwanted || state.stop != Stop::not_yet || j == limit) return state;
      seen = state;
    }
  }

 private:
  static constexpr int most_sums = 16;
  template <class T>
  T read(const T* value) const {
    if constexpr (!on_host<Exec>) return element(c_.exec, Array<const T, Exec>(value, 1), 0);
    c_.exec.fence();
    return *value;
  }

  /// Products go on until the host looks, so it looks when half the iterations that seem to remain are done.
  int batch(const Progress& seen) const {
    if (on_host<Exec> || c_.ranks != nullptr || c_.monitor) return 1;
    constexpr double fewest = 2, most = 32;
    const double gained = std::log(c_.start.residual / seen.residual), wanted = std::log(seen.residual / seen.target);
    const double left = gained > 0 ? seen.iterations * wanted / gained : 2 * most;
    return static_cast<int>(std::max(fewest, std::min({left / 2, most, 1.0 * seen.iterations})));
  }

  const Cycle<Scalar, Exec>& c_;
  Index most_teams_;  // few enough to run at once
  State* state_;
  double* of_teams_;
  int* finished_;
};

}  // namespace nonzero::detail

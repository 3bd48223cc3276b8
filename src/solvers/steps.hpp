// The kernels that a Krylov method is written in. Its scalars, a State derived from Progress, stay on the device,
// and the host enqueues several iterations before it looks. Once the State says stop, the kernels do nothing, so
// the result is that of the iteration that stopped.
#pragma once

#include <algorithm>

#include "solvers/sum_by_teams.hpp"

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

template <class Scalar, class Exec, class State>
class Steps {
 public:
  /// Comes after the method has taken its workspace.
  Steps(const Cycle<Scalar, Exec>& cycle, const State& start)
      : c_(cycle),
        most_teams_(on_host<Exec> ? 0 : divide_up(cycle.exec.concurrency(), 512)),
        state_(cycle.workspace.template take<State>(1)),
        of_teams_(cycle.workspace.template take<double>(most_teams_ * most_sums)),
        finished_(cycle.workspace.template take<int>(1)) {
    c_.workspace.require(c_.ranks);
    fill(c_.exec, state_, 1, start);
    fill(c_.exec, finished_, 1, 0);
  }

  /// Whether `sum` takes a ShortSum of that many terms.
  bool is_short(Index terms) const { return !on_host<Exec> && c_.ranks == nullptr && terms > 0 && terms <= 4096; }

  /// `body(i, state)` for each element.
  template <class Body>
  void update(const char* label, const Body& body) const {
    for_each(label, c_.exec, Parts<Exec>::count(c_.n), UpdateKernel<Exec, State, Body>{state_, body, c_.n});
  }

  /// `body(i, state, sums)` for each of `count`, and once they are all summed, `then(state, sums)`.
  template <class Sums, class Body, class Then, class First = Nothing>
  void sum(const char* label, Index count, const Body& body, const Then& then,
           [[maybe_unused]] const ShortSum<First>& first = {}) const {
    static_assert(Reduced<Sums>::count <= most_sums);
    State* const state = state_;
    if constexpr (on_host<Exec>) {
      if (read(state).stop != Stop::not_yet) return;
      then(*state, sum_over<Sums>(label, c_.exec, c_.ranks, count, WithState<State, Body>{*state, body}));
    } else {
      using Kernel = SumByTeams<Sums, Exec, State, Body, Then, First>;
      const Index teams = std::clamp<Index>(divide_up(Parts<Exec>::count(count), Kernel::threads), 1, most_teams_);
      Kokkos::parallel_for(label, typename Kernel::Policy(c_.exec, static_cast<int>(teams), Kernel::threads),
                           Kernel{state, body, then, first, count, of_teams_, finished_, c_.ranks == nullptr});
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

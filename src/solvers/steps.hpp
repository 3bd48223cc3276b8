// The kernels that a Krylov method is written in. Its scalars, a State derived from Progress, stay on the device,
// and the host enqueues several iterations before it looks. Once the State says stop, the kernels do nothing, so
// the result is that of the iteration that stopped. Without `AsOnGpu`, which tests also set on a host, each sum is an
// ordinary reduction, and the host looks after every iteration.
#pragma once

#include <algorithm>
#include <numeric>

#include "solvers/sum_by_teams.hpp"

namespace nonzero::detail {

template <bool AsOnGpu, class State, class Body>
struct UpdateKernel {
  const State* state;
  Body body;
  Index count;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index part) const { Parts<AsOnGpu>::visit(state, body, part, count); }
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

template <class Scalar, class Exec, class State, bool AsOnGpu>
class Steps {
 public:
  /// Comes after the method has taken its workspace.
  explicit Steps(const Run<Scalar, Exec>& run) : Steps(run, State{run.starts[0]}) {}
  Steps(const Run<Scalar, Exec>& run, const State& start)
      : c_(run),
        most_teams_(!AsOnGpu        ? 0
                    : on_host<Exec> ? 3
                                    : divide_up(DeviceTraits<Exec>::threads(run.exec), 2 * summing_threads)),
        state_(run.workspace.template take<State>(1)),
        of_teams_(run.workspace.template take<double>(most_teams_ * most_sums)),
        of_product_(run.workspace.template take<double>(most_partial_sums(run.exec, run.n))),
        finished_(run.workspace.template take<int>(1)) {
    c_.workspace.require(c_.ranks);
    fill(c_.exec, state_, 1, start);
    fill(c_.exec, finished_, 1, 0);
  }

  /// y = A x, and then `then(state, x . y)`. If it `may_wait`, that can be left to the `sum` that gets the result as
  /// its `first`.
  template <class Then>
  PartialSums<Then> multiply(const char* label, const Scalar* x, Scalar* y, const Then& then, bool may_wait) const {
    constexpr Index most_to_wait = 4096;
    const PartialSums<Then> partial{of_product_, (*c_.A)(c_.exec, x, y, {.dots = of_product_}), then};
    if (may_wait && AsOnGpu && c_.ranks == nullptr && partial.count > 0 && partial.count <= most_to_wait)
      return partial;
    finish(label, partial);
    return {};
  }

  /// Adds them up at once.
  template <class Then>
  void finish(const char* label, const PartialSums<Then>& partial) const {
    const double* const terms = partial.terms;
    const auto body = NONZERO_LAMBDA(Index k, const State&, double& total) { total += terms[k]; };
    if constexpr (AsOnGpu) {
      sum_up_to<double>(label, partial.count, body, partial.then, PartialSums<Nothing>());
    } else if (read(state_).stop == Stop::not_yet) {
      double total = std::accumulate(terms, terms + partial.count, 0.0);
      if (c_.ranks != nullptr) c_.ranks->sum(&total, 1);
      partial.then(*state_, total);
    }
  }

  /// `body(i, state)` for each element.
  template <class Body>
  void update(const char* label, const Body& body) const {
    for_each(label, c_.exec, Parts<AsOnGpu>::count(c_.n), UpdateKernel<AsOnGpu, State, Body>{state_, body, c_.n});
  }

  /// The same after `iterate`, with the state that it stopped in.
  template <class Body>
  void update_at_end(const char* label, const Body& body) const {
    const State* const state = state_;
    const Index n = c_.n, step = elements_at_once<Exec>;
    for_each(
        label, c_.exec, divide_up(n, step), NONZERO_LAMBDA(Index part) {
          const State last = *state;
          for (Index i = part * step; i < smaller(n, (part + 1) * step); ++i) body(i, last);
        });
  }

  /// `body(i, state, sums)` for each element, and once they are all summed, `then(state, sums)`.
  template <class Sums, class Body, class Then, class First = Nothing>
  void sum(const char* label, const Body& body, const Then& then, const PartialSums<First>& first = {}) const {
    sum_up_to<Sums>(label, c_.n, body, then, first);
  }

  template <class Sums, class Body, class Then, class First>
  void sum_up_to(const char* label, Index count, const Body& body, const Then& then,
                 [[maybe_unused]] const PartialSums<First>& first) const {
    const Ranks* const ranks = c_.ranks;
    static_assert(Reduced<Sums>::count <= most_sums);
    State* const state = state_;
    if constexpr (!AsOnGpu) {
      if (read(state).stop != Stop::not_yet) return;
      then(*state, sum_over<Sums>(label, c_.exec, ranks, count, WithState<State, Body>{*state, body}));
    } else {
      using Kernel = SumByTeams<Sums, Exec, State, Body, Then, First>;
      const Index teams = std::clamp<Index>(divide_up(Parts<true>::count(count), summing_threads), 1, most_teams_);
      Teams<Exec, summing_threads>::launch(
          label, c_.exec, teams, Kernel{state, body, then, first, count, of_teams_, finished_, ranks == nullptr});
      if (ranks != nullptr) finish_across_ranks(read(reinterpret_cast<const Reduced<Sums>*>(of_teams_)), then);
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

  /// Calls `iteration(j)` from j = 0 until the state says stop, or up to its limit, or `most` times.
  template <class Iteration>
  std::vector<Progress> iterate(const Iteration& iteration, int most = largest_index<int>) const {
    Progress seen = c_.starts[0];
    const int limit = std::min(seen.most_iterations, most);
    for (int j = 0;;) {
      for (const int end = j + std::min(batch(seen), limit - j); j < end; ++j) iteration(j);
      const Progress state = read(state_);
      const bool unwanted = c_.monitor && state.iterations > seen.iterations && !c_.monitor(0, state);
      if (unwanted || state.stop != Stop::not_yet || j == limit) return {state};
      seen = state;
    }
  }

 private:
  static constexpr int most_sums = 16;
  template <class T>
  T read(const T* value) const {
    if constexpr (!on_host<Exec>) return element(c_.exec, Array<const T, Exec>(value, 1), 0);
    wait_for(c_.exec);
    return *value;
  }

  /// Products go on until the host looks, so it looks when half the iterations that seem to remain are done.
  int batch(const Progress& seen) const {
    if (!AsOnGpu || c_.ranks != nullptr || c_.monitor) return 1;
    constexpr double fewest = 2, most = 32;
    const double gained = std::log(seen.first_residual / seen.residual), wanted = std::log(seen.residual / seen.target);
    const double left = gained > 0 ? seen.iterations * wanted / gained : 2 * most;
    return static_cast<int>(std::max(fewest, std::min({left / 2, most, 1.0 * seen.iterations})));
  }

  const Run<Scalar, Exec>& c_;
  Index most_teams_;  // few enough to run at once
  State* state_;
  double *of_teams_, *of_product_;
  int* finished_;
};

}  // namespace nonzero::detail

// Steps (steps.hpp) for several columns side by side, each with a State of its own. A body sees the elements of a
// column that has not stopped, so its iterates are those that it would have alone. The host waits for each sum.
#pragma once

#include "solvers/steps.hpp"
#include "solvers/table_sums.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec, class State>
class ColumnSteps {
 public:
  /// Comes after the method has taken its workspace.
  explicit ColumnSteps(const Run<Scalar, Exec>& run)
      : c_(run), on_device_(run.workspace.template take<State>(run.count)) {
    c_.workspace.require(c_.ranks);
    for (const Progress& start : run.starts) states_.push_back(State{start});
    upload();
  }

  template <class Then>
  PartialSums<Then> multiply(const char* label, const Scalar* x, Scalar* y, const Then& then, bool /*may_wait*/) const {
    c_.multiply(x, y);
    sum<double>(
        label, NONZERO_LAMBDA(Index i, const State&, double& total) { total += real_dot(x[i], y[i]); }, then);
    return {};
  }

  template <class Body>
  void update(const char* label, const Body& body) const {
    const State* const states = on_device_;
    const int count = c_.count;
    for_each_element(
        label, c_.exec, c_.n, count, NONZERO_LAMBDA(Index i, int k) {
          if (states[k].stop == Stop::not_yet) run_body<1, 0>(body, i * count + k, states[k]);
        });
  }

  template <class Body>
  void update_at_end(const char* label, const Body& body) const {
    const State* const states = on_device_;
    const int count = c_.count;
    for_each_element(
        label, c_.exec, c_.n, count, NONZERO_LAMBDA(Index i, int k) { body(i * count + k, states[k]); });
  }

  template <class Sums, class Body, class Then, class First = Nothing>
  void sum(const char* label, const Body& body, const Then& then, const PartialSums<First>& /*none*/ = {}) const {
    const State* const states = on_device_;
    const int count = c_.count;
    const std::vector<Sums> totals = sum_table<Sums>(
        label, c_.exec, c_.ranks, c_.workspace.sums, c_.n, 1, count, NONZERO_LAMBDA(Index i, int, int k, Sums& sums) {
          if (states[k].stop == Stop::not_yet) run_body<1, 0>(body, i * count + k, states[k], sums);
        });
    for (int k = 0; k < count; ++k) {
      State& state = states_[k];
      if (state.stop != Stop::not_yet) continue;
      const int before = state.iterations;
      then(state, totals[k]);
      const bool unwanted = c_.monitor && state.iterations > before && !c_.monitor(k, state);
      if (state.stop == Stop::not_yet)
        state.require(!unwanted && state.iterations < state.most_iterations, Stop::halted);
    }
    upload();
  }

  template <class Iteration>
  std::vector<Progress> iterate(const Iteration& iteration) const {
    const auto goes_on = [](const State& state) { return state.stop == Stop::not_yet; };
    for (int j = 0; std::any_of(states_.begin(), states_.end(), goes_on); ++j) iteration(j);
    wait_for(c_.exec);  // the last upload reads `states_`
    return {states_.begin(), states_.end()};
  }

 private:
  void upload() const { copy_to_device(c_.exec, states_, on_device_); }

  const Run<Scalar, Exec>& c_;
  mutable std::vector<State> states_;
  State* on_device_;
};

}  // namespace nonzero::detail

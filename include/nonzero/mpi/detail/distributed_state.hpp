// What the copies of a DistributedMatrix share. It is compiled in src/mpi.
#pragma once

#include <any>
#include <nonzero/mpi/detail/distribution.hpp>
#include <nonzero/multiply/detail/split_product.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>
#include <optional>

namespace nonzero::detail {

/// Every function that takes `exec` is collective, and fails on all ranks or on none.
template <class Value, class Exec>
struct DistributedState {
  using Block = CrsMatrix<Value, Exec>;

  /// Takes the values of the matrix that the plan was made from.
  void assemble(const Exec& exec, const Value* values);
  /// In place of that, for a plan of shared blocks.
  void share(const Exec& exec, const Array<Value, Exec>& local_values, const Array<Value, Exec>& ghost_values);
  /// Of a matrix with the same plan.
  void take_values(const Exec& exec, const DistributedState& from);
  std::shared_ptr<DistributedState> tuned_copy(const Exec& exec, const TuneOptions& options) const;

  /// The local block. It communicates nothing.
  Block untuned(const Exec& exec) const;

  /// For vectors of a scalar for which `has_compiled_product`.
  template <class Scalar>
  const LinearMap<Scalar, Exec>& map() const {
    if constexpr (std::is_same_v<Scalar, Value>) {
      return *own_map;
    } else {
      return *wide_map;
    }
  }

  GhostBlock<Value> ghost_block() const { return {ghost.view(), plan->ghost_rows.data()}; }

  std::shared_ptr<Distribution<Exec>> plan;
  Block local = {}, ghost = {};  // `local` is empty if there is `tuned`
  std::any callers_blocks = {};  // keeps shared arrays alive
  std::optional<TunedMatrix<Value, Exec>> tuned = {};
  MapPointer<Value, Exec> own_map = {};
  MapPointer<double, Exec> wide_map = {};
  mutable PlanCache scratch = {};
};

/// It communicates nothing.
template <class Scalar, class Exec, class Value, class OwnExec>
SplitMatrix<Scalar, Exec> split_of(const Exec& exec, const DistributedState<Value, OwnExec>& state) {
  const auto& ghost = state.ghost;
  const auto& plan = *state.plan;
  return {state.tuned ? MapTraits<TunedMatrix<Value, OwnExec>>::template split<Scalar>(exec, *state.tuned).local
                      : compiled_entries<Scalar>(exec, state.local),
          {exec, unchecked, ghost.rows(), ghost.cols(), ghost.row_offsets(), ghost.columns(),
           shared_or_converted<Scalar, Exec>(exec, "Nonzero::values", ghost.values())},
          shared_or_converted<const int, Exec>(exec, "Nonzero::ghost_rows", plan.ghost_rows),
          plan.columns.on(exec),
          plan.first_row};
}

}  // namespace nonzero::detail

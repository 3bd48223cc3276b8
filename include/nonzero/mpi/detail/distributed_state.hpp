// What the copies of a DistributedMatrix share. It is compiled in src/mpi.
#pragma once

#include <nonzero/assembly/detail/elimination.hpp>
#include <nonzero/mpi/detail/distribution.hpp>
#include <nonzero/multiply/detail/split_product.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>
#include <optional>

namespace nonzero::detail {

/// A rank's two blocks as an elimination reads them: the ghosts follow the owned columns, and their entries the local
/// ones.
template <class Scalar>
struct NumberedSplitEntries {
  NumberedEntries<Scalar, int, int> local;
  GhostBlock<Scalar> ghost;
  Index local_entries;

  Index rows() const { return local.rows(); }
  Index cols() const { return local.cols() + ghost.entries.cols; }

  KOKKOS_FUNCTION Scalar& operator[](Index entry) const {
    return entry < local_entries ? local[entry] : ghost.entries.values[entry - local_entries];
  }

  template <class Visit>
  KOKKOS_FUNCTION void visit_row(Index i, const Visit& visit) const {
    local.visit_row(i, visit);
    const Index r = bisect(0, ghost.entries.rows, [&](Index k) { return ghost.rows[k] >= i; });
    if (r == ghost.entries.rows || ghost.rows[r] != i) return;
    for (int e = ghost.entries.row_offsets[r]; e < ghost.entries.row_offsets[r + 1]; ++e)
      visit(Index(local.a.cols) + ghost.entries.columns[e], local_entries + e);
  }
};

/// Every function that takes `exec` is collective, and fails on all ranks or on none.
template <class Value, class Exec>
struct DistributedState {
  using Block = CrsMatrix<Value, Exec>;
  using Conditions = std::vector<std::weak_ptr<const FixedDofs<Exec>>>;

  /// Takes the values of the matrix that the plan was made from.
  void assemble(const Exec& exec, const Value* values);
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
  /// Of a matrix that is not tuned.
  NumberedSplitEntries<Value> numbered_entries() const { return {{local.view()}, ghost_block(), local.nnz()}; }

  std::shared_ptr<Distribution<Exec>> plan;
  Block local = {}, ghost = {};  // `local` is empty if there is `tuned`
  std::optional<TunedMatrix<Value, Exec>> tuned = {};
  typename Elimination<Value, Exec>::History eliminations = {};
  /// Those of the matrix and its tuned copies, which all share the list.
  std::shared_ptr<Conditions> conditions = std::make_shared<Conditions>();
  MapPointer<Value, Exec> own_map = {};
  MapPointer<double, Exec> wide_map = {};
  mutable PlanCache scratch = {};
};

/// It communicates nothing.
template <class Scalar, class Exec, class Value, class OwnExec>
SplitMatrix<Scalar, Exec> split_of(const Exec& exec, const DistributedState<Value, OwnExec>& state) {
  const auto& ghost = state.ghost;
  const auto& plan = *state.plan;
  return {state.tuned ? AsMap<TunedMatrix<Value, OwnExec>>::template split<Scalar>(exec, *state.tuned).local
                      : compiled_entries<Scalar>(exec, state.local),
          {exec, unchecked, ghost.rows(), ghost.cols(), ghost.row_offsets(), ghost.columns(),
           shared_or_converted<Scalar, Exec>(exec, "Nonzero::values", ghost.values())},
          shared_or_converted<const int, Exec>(exec, "Nonzero::ghost_rows", plan.ghost_rows),
          plan.columns.on(exec),
          plan.first_row};
}

}  // namespace nonzero::detail

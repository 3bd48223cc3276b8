// The values of a DistributedMatrix.
#include <nonzero/mpi/detail/distributed_state.hpp>

#include "mpi/distributed_map.hpp"

namespace nonzero::detail {
namespace {

/// The term of `sum_buckets` for the contributions of a Distribution.
template <class Scalar>
struct Contributions {
  const Scalar *own, *received;
  Index own_count;

  KOKKOS_FUNCTION Scalar operator()(Index k) const { return k < own_count ? own[k] : received[k - own_count]; }
};

template <class Value, class Exec>
CrsMatrix<Value, Exec> with_values(const CrsPattern<Exec, int, int>& pattern, const Array<Value, Exec>& values) {
  return {unchecked, pattern.rows, pattern.cols, pattern.offsets, pattern.columns, values};
}

/// The values are not initialized.
template <class Value, class Exec>
CrsMatrix<Value, Exec> with_room(const CrsPattern<Exec, int, int>& pattern) {
  return with_values<Value, Exec>(pattern, allocate<Value, Exec>("Nonzero::values", pattern.entries()));
}

/// Of finished rows.
template <class Value, class Exec>
void split_values(const Exec& exec, const Distribution<Exec>& d, const Value* given, Value* local, Value* ghost) {
  const int* const runs = d.runs.data();
  for_each_entry(
      "Nonzero::distribute::values", exec, d.runs, d.local.entries(),
      NONZERO_LAMBDA(Index run, Index e) { local[e] = given[e + run]; });
  for_each(
      "Nonzero::distribute::ghost_values", exec, d.ghost.entries(),
      NONZERO_LAMBDA(Index e) { ghost[e] = given[runs[e + 1] + e]; });
}

/// Allocates what a product with one column needs. Amid its messages, a rank that failed to would hang the others.
template <class Value, class Exec>
void prepare_product(const Exec& exec, DistributedState<Value, Exec>& state) {
  if (state.plan->ranks().size() == 1) return;
  const auto local = state.tuned ? as_map<Value, Exec>(*state.tuned) : as_map<Value, Exec>(state.local);
  const auto x = filled<Value, Exec>(exec, "Nonzero::DistributedMatrix::x", local->cols());
  const auto y = allocate<Value, Exec>("Nonzero::DistributedMatrix::y", local->rows());
  (*local)(exec, x.data(), y.data());
  lease_scratch<Value>(exec, state.scratch, state.plan->columns.ghosts());
  wait_for(exec);
}

/// Once the state has its blocks.
template <class Value, class Exec>
void make_maps(const Exec& exec, DistributedState<Value, Exec>& state) {
  state.plan->columns.on(exec)->reserve(sizeof(Value));
  prepare_product(exec, state);
  state.own_map = std::make_shared<DistributedMap<Value, Value, Exec>>(state);
  if constexpr (has_wide_product<Value>) state.wide_map = std::make_shared<DistributedMap<Value, double, Exec>>(state);
}

}  // namespace

template <class Value, class Exec>
void DistributedState<Value, Exec>::assemble(const Exec& exec, const Value* values) {
  const Distribution<Exec>& d = *plan;
  Array<Value, Exec> received;
  Block block;
  together(&d.ranks(), [&] {
    received = filled<Value, Exec>(exec, "Nonzero::DistributedMatrix::received", d.entries.owned);
    if (!own_map) {
      local = with_room<Value>(d.local);
      ghost = with_room<Value>(d.ghost);
    }
    block = tuned ? with_room<Value>(d.local) : local;
    d.entries.on(exec)->reserve(sizeof(Value));
    d.columns.on(exec)->reserve(sizeof(Value));
  });
  const auto exchange = d.entries.on(exec);
  exchange->begin_add(exec, Columns<const Value>{values + d.own_entries, d.entries.ghosts()});
  exchange->end_add(exec, Columns<Value>{received.data(), d.entries.owned});
  if (d.entries.owned == 0) {
    split_values(exec, d, values, block.values().data(), ghost.values().data());
  } else {
    const Contributions<Value> term{values, received.data(), d.own_entries};
    const Index count = d.own_entries + d.entries.owned;
    sum_buckets(exec, d.local_terms, 0, count, term, block.values().data(), 1, false);
    sum_buckets(exec, d.ghost_terms, 0, count, term, ghost.values().data(), 1, false);
  }
  if (tuned) together(&d.ranks(), [&] { tuned->update_values(exec, block); });
  if (!own_map) together(&d.ranks(), [&] { make_maps(exec, *this); });
  wait_for(exec);
}

template <class Value, class Exec>
void DistributedState<Value, Exec>::share(const Exec& exec, const Array<Value, Exec>& local_values,
                                          const Array<Value, Exec>& ghost_values) {
  together(&plan->ranks(), [&] {
    local = with_values<Value, Exec>(plan->local, local_values);
    ghost = with_values<Value, Exec>(plan->ghost, ghost_values);
    make_maps(exec, *this);
  });
}

template <class Value, class Exec>
void DistributedState<Value, Exec>::take_values(const Exec& exec, const DistributedState& from) {
  Block block;
  together(&plan->ranks(), [&] { block = from.untuned(exec); });
  copy_view(exec, ghost.values(), from.ghost.values());
  if (tuned) {
    together(&plan->ranks(), [&] { tuned->update_values(exec, block); });
  } else {
    copy_view(exec, local.values(), block.values());
  }
  wait_for(exec);
}

template <class Value, class Exec>
auto DistributedState<Value, Exec>::tuned_copy(const Exec& exec, const TuneOptions& options) const
    -> std::shared_ptr<DistributedState> {
  const auto copy = std::make_shared<DistributedState>();
  together(&plan->ranks(), [&] {
    copy->plan = plan;
    copy->ghost = copy_to<Exec>(exec, ghost);
    const Block block = untuned(exec);
    copy->tuned = tune(exec, block, block.nnz() == 0 ? TuneOptions() : options);
    make_maps(exec, *copy);
  });
  return copy;
}

template <class Value, class Exec>
auto DistributedState<Value, Exec>::untuned(const Exec& exec) const -> Block {
  if (!tuned) return local;
  const auto own = state_of(*tuned)->map().entries(exec)->local;  // the plan's columns may be a caller's, and gone
  const auto offsets = converted<int, Exec>(exec, "Nonzero::row_offsets", own.row_offsets());
  return {unchecked, own.rows(), own.cols(), offsets, own.columns(), own.values()};
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct DistributedState<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail

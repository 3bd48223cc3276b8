// The values of a DistributedMatrix.
#include <nonzero/mpi/detail/distributed_state.hpp>

#include "mpi/distributed_map.hpp"

namespace nonzero::detail {
namespace {

/// The term of `sum_groups` for the contributions of a Distribution.
template <class Scalar>
struct Contributions {
  const Scalar *own, *received;
  Index own_count;

  KOKKOS_FUNCTION Scalar operator()(Index k) const { return k < own_count ? own[k] : received[k - own_count]; }
};

/// Sums of -0 keep their sign, by which a Dirichlet sees that rows had been eliminated before.
template <class Exec, class Groups, class Scalar>
void sum_contributions(const Exec& exec, const Groups& groups, Index count, const Contributions<Scalar>& term,
                       Scalar* values) {
  sum_groups(exec, groups, 0, count, term, values, 1, false);
  const auto *const starts = groups.offsets.data(), *const items = groups.items.data();
  for_each(
      "Nonzero::DistributedMatrix::signs", exec, length(groups.offsets) - 1, NONZERO_LAMBDA(Index g) {
        bool all = values[g] == Scalar(0) && starts[g] < starts[g + 1];
        for (auto k = starts[g]; all && k < starts[g + 1]; ++k) all = is_eliminated(term(items[k]));
        if (all) values[g] = eliminated<Scalar>();
      });
}

/// Once the state has its blocks.
template <class Value, class Exec>
void make_maps(DistributedState<Value, Exec>& state) {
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
    received = filled<Value, Exec>(exec, "Nonzero::DistributedMatrix::received", d.entries.owned, eliminated<Value>());
    if (!own_map) {
      local = d.local.template matrix<Value>(exec);
      ghost = d.ghost.template matrix<Value>(exec);
      make_maps(*this);
    }
    block = tuned ? d.local.template matrix<Value>(exec) : local;
    d.entries.on(exec)->reserve(sizeof(Value));
    d.columns.on(exec)->reserve(sizeof(Value));
  });
  const auto exchange = d.entries.on(exec);
  exchange->begin_add(exec, Columns<const Value>{values + d.own_entries, d.entries.ghosts()});
  exchange->end_add(exec, Columns<Value>{received.data(), d.entries.owned});
  const Contributions<Value> term{values, received.data(), d.own_entries};
  sum_contributions(exec, d.local.sources, d.own_entries + d.entries.owned, term, block.values().data());
  sum_contributions(exec, d.ghost.sources, d.own_entries + d.entries.owned, term, ghost.values().data());
  eliminations.clear();
  if (tuned) together(&d.ranks(), [&] { tuned->update_values(exec, block); });
  wait_for(exec);
}

template <class Value, class Exec>
void DistributedState<Value, Exec>::take_values(const Exec& exec, const DistributedState& from) {
  Block block;
  together(&plan->ranks(), [&] { block = from.untuned(exec); });
  Kokkos::deep_copy(exec, ghost.values(), from.ghost.values());
  eliminations = from.eliminations;
  if (tuned) {
    together(&plan->ranks(), [&] { tuned->update_values(exec, block); });
  } else {
    Kokkos::deep_copy(exec, local.values(), block.values());
    for (const auto& elimination : eliminations) elimination->take_out(exec, numbered_entries());
  }
  wait_for(exec);
}

template <class Value, class Exec>
auto DistributedState<Value, Exec>::tuned_copy(const Exec& exec, const TuneOptions& options) const
    -> std::shared_ptr<DistributedState> {
  const auto copy = std::make_shared<DistributedState>();
  together(&plan->ranks(), [&] {
    copy->plan = plan;
    copy->eliminations = eliminations;
    copy->conditions = conditions;
    copy->ghost = plan->ghost.template matrix<Value>(exec);
    Kokkos::deep_copy(exec, copy->ghost.values(), ghost.values());
    const Block block = untuned(exec);
    copy->tuned = tune(exec, block, block.nnz() == 0 ? TuneOptions() : options);
    make_maps(*copy);
  });
  return copy;
}

template <class Value, class Exec>
auto DistributedState<Value, Exec>::untuned(const Exec& exec) const -> Block {
  if (!tuned) return local;
  const auto& p = plan->local;
  return {unchecked, p.rows, p.cols, p.offsets, p.columns, state_of(*tuned)->map().entries(exec)->local.values()};
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template struct DistributedState<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail

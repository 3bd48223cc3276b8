#include "layouts/entry_slots.hpp"

namespace nonzero::detail {
namespace {

template <class Exec>
Array<int, Exec> find_slots(const Exec& exec, const Pattern<Exec>& pattern, const Graph<Exec>& graph,
                            const Layout<Exec>& layout) {
  const auto places = layout.places(exec, graph);
  if (graph.columns.data() == pattern.columns.data()) return places;
  const auto slots = allocate<int, Exec>("Nonzero::tuned::slots", pattern.entries());
  const GraphView g = graph.view();
  const int* const columns = pattern.columns.data();
  const Nodes of_rows = graph.row_nodes(), of_columns = graph.column_nodes();
  const int* const renumbered = graph.new_of_old.data();
  const Index row_step = layout.size.row_step, column_step = layout.size.column_step;
  for_each_entry(
      "Nonzero::tune::find_slots", exec, pattern.offsets, pattern.entries(), NONZERO_LAMBDA(Index row, Index e) {
        const int node = of_rows.of(row), other = of_columns.of(columns[e]);
        const int edge = node < 0 || other < 0   ? -1
                         : renumbered != nullptr ? g.find(renumbered[node], renumbered[other])
                                                 : g.find(node, other);
        const int place = edge < 0 ? left_over : places(edge);
        slots(e) = place < 0 ? place
                             : static_cast<int>(place + of_rows.within(row) * row_step +
                                                of_columns.within(columns[e]) * column_step);
      });
  wait_for(exec);
  return slots;
}

template <class Exec>
void point_to_mirrors(const Exec& exec, const SortedPattern<Exec>& source, const Array<int, Exec>& slots) {
  const EntryFinder entry_at = source.finder();
  const int* const columns = source.pattern.columns.data();
  for_each_entry(
      "Nonzero::tune::find_mirrors", exec, source.pattern.offsets, length(slots), NONZERO_LAMBDA(Index row, Index e) {
        if (slots(e) == mirrored_edge) slots(e) = ~entry_at(columns[e], row);
      });
}

/// Of the entries that share a slot, the first keeps it.
template <class Exec>
void leave_repeats_over(const Exec& exec, const Array<int, Exec>& slots, Index layout_slots) {
  const auto owners = filled<int, Exec>(exec, "Nonzero::tune::owners", layout_slots, int(largest_index<int>));
  for_each(
      "Nonzero::tune::claim", exec, length(slots), NONZERO_LAMBDA(Index e) {
        if (slots(e) >= 0) Kokkos::atomic_fetch_min(&owners(slots(e)), static_cast<int>(e));
      });
  for_each(
      "Nonzero::tune::yield", exec, length(slots), NONZERO_LAMBDA(Index e) {
        if (slots(e) >= 0 && owners(slots(e)) != e) slots(e) = left_over;
      });
  wait_for(exec);
}

template <class Exec>
Remainder<Exec> gather_remainder(const Exec& exec, const Pattern<Exec>& pattern, const Numbering& number,
                                 const Array<int, Exec>& slots, Index first_slot) {
  const Index* const offsets = pattern.offsets.data();
  const int* const columns = pattern.columns.data();
  const Index rows = pattern.rows;
  const auto entries_before = allocate<int, Exec>("Nonzero::tune::ranks", length(slots) + 1);
  const auto rows_before = allocate<int, Exec>("Nonzero::tune::ranks", rows + 1);
  for_each(
      "Nonzero::tune::mark_entries", exec, length(slots),
      NONZERO_LAMBDA(Index e) { entries_before(e) = slots(e) == left_over ? 1 : 0; });
  const Index entries = counts_to_offsets(exec, entries_before);
  for_each(
      "Nonzero::tune::mark_rows", exec, rows, NONZERO_LAMBDA(Index i) {
        rows_before(i) = entries_before(offsets[i + 1]) > entries_before(offsets[i]) ? 1 : 0;
      });
  const Index listed = counts_to_offsets(exec, rows_before);

  const Remainder<Exec> result{allocate<int, Exec>("Nonzero::remainder::rows", listed),
                               allocate<int, Exec>("Nonzero::remainder::offsets", listed + 1),
                               allocate<int, Exec>("Nonzero::remainder::columns", entries)};
  for_each(
      "Nonzero::remainder::rows", exec, rows + 1, NONZERO_LAMBDA(Index i) {
        if (i < rows && rows_before(i + 1) == rows_before(i)) return;
        result.offsets(rows_before(i)) = entries_before(offsets[i]);
        if (i < rows) result.rows(rows_before(i)) = static_cast<int>(number(i));
      });
  for_each(
      "Nonzero::remainder::entries", exec, length(slots), NONZERO_LAMBDA(Index e) {
        if (slots(e) != left_over) return;
        result.columns(entries_before(e)) = static_cast<int>(number(columns[e]));
        slots(e) = static_cast<int>(first_slot + entries_before(e));
      });
  wait_for(exec);
  return result;
}

}  // namespace

template <class Exec>
EntrySlots<Exec> map_entries(const Exec& exec, const SortedPattern<Exec>& source, const Graph<Exec>& graph,
                             const Layout<Exec>& layout, bool half) {
  const Numbering number{graph.new_of_old.data(), graph.row_nodes()};
  EntrySlots<Exec> map{find_slots(exec, source.pattern, graph, layout), {}};
  if (source.has_repeats()) leave_repeats_over(exec, map.slots, layout.size.slots);
  if (layout.size.edges * graph.block * graph.block < source.pattern.entries()) {
    map.remainder = gather_remainder(exec, source.pattern, number, map.slots, layout.size.slots);
  }
  if (half) point_to_mirrors(exec, source, map.slots);
  return map;
}

#define NONZERO_INSTANTIATE(Exec)                                                                    \
  template EntrySlots<Exec> map_entries(const Exec&, const SortedPattern<Exec>&, const Graph<Exec>&, \
                                        const Layout<Exec>&, bool);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail

#include "tuning/entry_map.hpp"

#include "core/instantiate.hpp"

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
  for_each_entry(
      "Nonzero::tune::find_slots", exec, pattern.offsets, pattern.entries(),
      NONZERO_LAMBDA(Index row, Index e) { slots(e) = places(g.find(row, columns[e])); });
  exec.fence();
  return slots;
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
  exec.fence();
}

template <class Exec>
Remainder<Exec> gather_remainder(const Exec& exec, const Pattern<Exec>& pattern, const Array<int, Exec>& slots,
                                 Index first_slot) {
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
        if (i < rows) result.rows(rows_before(i)) = static_cast<int>(i);
      });
  for_each(
      "Nonzero::remainder::entries", exec, length(slots), NONZERO_LAMBDA(Index e) {
        if (slots(e) != left_over) return;
        result.columns(entries_before(e)) = columns[e];
        slots(e) = static_cast<int>(first_slot + entries_before(e));
      });
  exec.fence();
  return result;
}

}  // namespace

template <class Exec>
EntryMap<Exec> map_entries(const Exec& exec, const Pattern<Exec>& pattern, const Graph<Exec>& graph,
                           const Layout<Exec>& layout) {
  const LayoutSize size = layout.size();
  EntryMap<Exec> map{find_slots(exec, pattern, graph, layout), {}};
  if (graph.had_repeats) leave_repeats_over(exec, map.slots, size.slots);
  if (size.edges < pattern.entries()) map.remainder = gather_remainder(exec, pattern, map.slots, size.slots);
  return map;
}

#define NONZERO_INSTANTIATE(Exec) \
  template EntryMap<Exec> map_entries(const Exec&, const Pattern<Exec>&, const Graph<Exec>&, const Layout<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail

#include "tuning/graph.hpp"

#include "core/instantiate.hpp"

namespace nonzero::detail {
namespace {

template <class Exec>
bool is_strictly_sorted(const Exec& exec, const Graph<Exec>& graph) {
  const GraphView g = graph.view();
  const auto flag = filled<int, Exec>(exec, "Nonzero::tune::flag", 1);
  int* const unsorted = flag.data();
  for_each_entry(
      "Nonzero::tune::is_sorted", exec, graph.offsets, graph.edges(), KOKKOS_LAMBDA(Index row, Index e) {
        if (e > g.offsets[row] && g.columns[e] <= g.columns[e - 1] && *unsorted == 0)
          Kokkos::atomic_exchange(unsorted, 1);
      });
  return element(exec, flag, 0) == 0;
}

/// The graph of a pattern whose rows are sorted.
template <class Exec>
Graph<Exec> without_repeats(const Exec& exec, const Graph<Exec>& graph) {
  const GraphView g = graph.view();
  const auto offsets = allocate<int, Exec>("Nonzero::tune::graph", Index(g.rows) + 1);
  for_each(
      "Nonzero::tune::count_distinct", exec, g.rows, KOKKOS_LAMBDA(Index row) {
        int count = 0;
        for (int e = g.offsets[row]; e < g.offsets[row + 1]; ++e) {
          count += e == g.offsets[row] || g.columns[e] != g.columns[e - 1] ? 1 : 0;
        }
        offsets(row) = count;
      });
  const auto columns = allocate<int, Exec>("Nonzero::tune::graph", counts_to_offsets(exec, offsets));
  for_each(
      "Nonzero::tune::keep_distinct", exec, g.rows, KOKKOS_LAMBDA(Index row) {
        int kept = offsets(row);
        for (int e = g.offsets[row]; e < g.offsets[row + 1]; ++e) {
          if (e == g.offsets[row] || g.columns[e] != g.columns[e - 1]) columns(kept++) = g.columns[e];
        }
      });
  exec.fence();
  return {g.rows, g.cols, offsets, columns, true};
}

}  // namespace

template <class Exec>
Graph<Exec> sorted_graph(const Exec& exec, const Pattern<Exec>& pattern) {
  Graph<Exec> graph{static_cast<int>(pattern.rows), static_cast<int>(pattern.cols),
                    converted<int, Exec>(exec, "Nonzero::tune::graph", pattern.offsets), pattern.columns};
  if (is_strictly_sorted(exec, graph)) return graph;
  const auto columns = converted<int, Exec>(exec, "Nonzero::tune::graph", pattern.columns);
  sort_segments(exec, graph.offsets, columns, Ascending());
  graph.columns = columns;
  return is_strictly_sorted(exec, graph) ? graph : without_repeats(exec, graph);
}

#define NONZERO_INSTANTIATE(Exec) template Graph<Exec> sorted_graph(const Exec&, const Pattern<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail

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
      "Nonzero::tune::is_sorted", exec, graph.offsets, graph.edges(), NONZERO_LAMBDA(Index row, Index e) {
        if (e > g.offsets[row] && g.columns[e] <= g.columns[e - 1] && *unsorted == 0)
          Kokkos::atomic_exchange(unsorted, 1);
      });
  return element(exec, flag, 0) == 0;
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
  graph.had_repeats = !is_strictly_sorted(exec, graph);
  if (graph.had_repeats) std::tie(graph.offsets, graph.columns) = without_repeats<Exec>(exec, graph.offsets, columns);
  return graph;
}

#define NONZERO_INSTANTIATE(Exec) template Graph<Exec> sorted_graph(const Exec&, const Pattern<Exec>&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail

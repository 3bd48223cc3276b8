// The graph of a caller's pattern.
#include "graph/graph.hpp"

namespace nonzero::detail {
namespace {

template <class Exec>
Array<int, Exec> entries_of_edges(const Exec& exec, const Pattern<Exec>& pattern, const GraphView& g) {
  const auto entries = allocate<int, Exec>("Nonzero::tune::entry_of_edge", pattern.entries());
  const int* const columns = pattern.columns.data();
  for_each_entry(
      "Nonzero::tune::entry_of_edge", exec, pattern.offsets, pattern.entries(),
      NONZERO_LAMBDA(Index row, Index e) { entries(g.find(row, columns[e])) = static_cast<int>(e); });
  return entries;
}

}  // namespace

template <class Exec>
SortedPattern<Exec>::SortedPattern(const Exec& exec, const Pattern<Exec>& source)
    : pattern(source),
      graph{static_cast<int>(source.rows), static_cast<int>(source.cols),
            converted<int, Exec>(exec, "Nonzero::tune::graph", source.offsets), source.columns} {
  if (is_strictly_sorted(exec, graph.offsets, graph.columns)) return;
  const auto columns = converted<int, Exec>(exec, "Nonzero::tune::graph", pattern.columns);
  sort_segments(exec, graph.offsets, columns, Ascending());
  graph.columns = columns;
  if (is_strictly_sorted(exec, graph.offsets, graph.columns)) {
    entry_of_edge = entries_of_edges(exec, pattern, graph.view());
  } else {
    std::tie(graph.offsets, graph.columns) = without_repeats<Exec>(exec, graph.offsets, columns);
  }
}

#define NONZERO_INSTANTIATE(Exec) template struct SortedPattern<Exec>;
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail

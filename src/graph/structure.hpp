// Graphs that are made from others, or from a pattern.
#pragma once

#include <nonzero/formats/detail/sum_plan.hpp>

#include "graph/graph.hpp"

namespace nonzero::detail {

template <class Exec>
struct Structure {
  /// Shares the columns. Refuses more entries than 32 bits can count.
  static Graph<Exec> graph_of(const Exec& exec, const char* function, const Pattern<Exec>& pattern);

  /// The size of the pattern's full blocks, or 1.
  static int block_size(const Exec& exec, const Pattern<Exec>& pattern);

  /// Of a square graph: sorted, with repeats merged, and with every node's edge to itself. The graph's edges are the
  /// first contributions.
  static SumPlan<Exec, int, int> merged_with_diagonal(const Exec& exec, const Graph<Exec>& graph);

  /// The edges for which `keep` is set, or all if it is null, and their mirrors; but no node's edge to itself.
  static Graph<Exec> undirected(const Exec& exec, const Graph<Exec>& graph, const bool* keep);
};

/// The edges for which `keep(node, edge)`, in their order.
template <class Exec, class Keep>
Graph<Exec> select_edges(const Exec& exec, const Graph<Exec>& graph, const Keep& keep) {
  const GraphView g = graph.view();
  const auto offsets = allocate<int, Exec>("Nonzero::select::offsets", Index(g.rows) + 1);
  for_each(
      "Nonzero::select::count", exec, g.rows, NONZERO_LAMBDA(Index i) {
        int count = 0;
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) count += keep(i, e) ? 1 : 0;
        offsets(i) = count;
      });
  const auto columns = allocate<int, Exec>("Nonzero::select::columns", counts_to_offsets(exec, offsets));
  for_each(
      "Nonzero::select::fill", exec, g.rows, NONZERO_LAMBDA(Index i) {
        int next = offsets(i);
        for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) {
          if (keep(i, e)) columns(next++) = g.columns[e];
        }
      });
  return {g.rows, g.cols, offsets, columns};
}

}  // namespace nonzero::detail

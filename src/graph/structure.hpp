// What preconditioners learn from a pattern alone.
#pragma once

#include <nonzero/formats/detail/sum_map.hpp>

#include "graph/graph.hpp"

namespace nonzero::detail {

/// Rows in groups whose members do not depend on each other.
template <class Exec>
struct RowGroups {
  std::vector<int> starts;
  Array<int, Exec> rows;

  int count() const { return static_cast<int>(starts.size()) - 1; }

  /// `body(row)` for the rows of one group.
  template <class Body>
  void for_each_row(const char* label, const Exec& exec, int group, const Body& body) const {
    const int* const first = rows.data() + starts[group];
    for_each(
        label, exec, starts[group + 1] - starts[group], NONZERO_LAMBDA(Index k) { body(first[k]); });
  }
};

template <class Exec>
struct Structure {
  /// Shares the columns. Refuses more entries than 32 bits can count.
  static Graph<Exec> graph_of(const Exec& exec, const char* function, const Pattern<Exec>& pattern);

  /// The size of the pattern's full blocks, or 1.
  static int block_size(const Exec& exec, const Pattern<Exec>& pattern);

  /// Sorted, with repeats merged.
  static SumMap<Exec, int, int> merged(const Exec& exec, const Graph<Exec>& graph);

  /// The edges for which `keep` is set, or all if it is null, and their mirrors; but no node's edge to itself.
  static Graph<Exec> undirected(const Exec& exec, const Graph<Exec>& graph, const bool* keep);

  /// Sorted.
  static Graph<Exec> transposed(const Exec& exec, const Graph<Exec>& graph);

  /// Row i goes to the group `numbers(i)`, which counts from 0.
  static RowGroups<Exec> group_rows(const Exec& exec, const Array<const int, Exec>& numbers);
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

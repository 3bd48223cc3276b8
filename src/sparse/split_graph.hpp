// A rank's square graph in two parts, for what takes neither ghosts nor long rows.
#pragma once

#include <optional>

#include "sparse/distinct.hpp"

namespace nonzero::detail {

/// Each row starts with its edges that are `inside`, and goes on with those of the `rest`.
template <class Exec>
struct SplitGraph {
  /// Inside are the edges between owned nodes, in the rows that have at most `longest` of those.
  static SplitGraph of(Context<Exec>& context, const NodeGraph<Exec>& graph, Index longest) {
    const Exec& exec = context.exec;
    const GraphView g = graph.view();
    const auto degree = NONZERO_LAMBDA(Index i) { return Index(g.degree(i)); };
    if (context.is_alone() && max_of("Nonzero::sparse::split", exec, g.rows, degree) <= longest)
      return {{graph.offsets, graph.indices}, std::nullopt};

    const auto inside_offsets = context.template take<int>(Index(g.rows) + 1);
    const auto rest_offsets = context.template take<int>(Index(g.rows) + 1, Life::kept);
    int *const starts = inside_offsets.data(), *const rest_starts = rest_offsets.data();
    for_each(
        "Nonzero::sparse::split", exec, g.rows, NONZERO_LAMBDA(Index i) {
          int owned = g.degree(i);
          while (owned > 0 && g.columns[g.offsets[i] + owned - 1] >= g.rows) --owned;
          starts[i] = owned <= longest ? owned : 0;
        });
    const Index edges = offsets_from_counts(exec, inside_offsets);
    const auto inside_columns = context.template take<int>(edges);
    const auto rest_columns = context.template take<int>(graph.edges() - edges, Life::kept);
    int *const inside = inside_columns.data(), *const rest = rest_columns.data();
    for_each(
        "Nonzero::sparse::split", exec, Index(g.rows) + 1,
        NONZERO_LAMBDA(Index i) { rest_starts[i] = g.offsets[i] - starts[i]; });
    for_each_row(
        "Nonzero::sparse::split", exec, graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
          const int* const columns = g.columns + g.offsets[i];
          const int first = starts[i], count = starts[i + 1] - first, all = g.degree(i);
          for (int k = lanes.own(); k < count; k += lanes.count()) inside[first + k] = columns[k];
          for (int k = count + lanes.own(); k < all; k += lanes.count()) rest[rest_starts[i] + k - count] = columns[k];
        });
    return {{inside_offsets, inside_columns}, NodeGraph<Exec>{graph.rows, graph.columns, rest_offsets, rest_columns}};
  }

  /// It borrows the arrays.
  Graph<Exec> inside_as_graph(const Exec& exec, int block) const {
    const auto nodes = static_cast<int>(inside.offsets.size()) - 1;
    return {nodes, nodes, inside.offsets.view(exec), inside.indices.view(exec), block};
  }

  SortedRows inside;
  std::optional<NodeGraph<Exec>> rest;  // none in a single process whose rows are all short
};

}  // namespace nonzero::detail

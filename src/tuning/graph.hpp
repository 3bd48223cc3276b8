// The pattern as the layouts are built from it: sorted rows with no repeats.
#pragma once

#include <nonzero/tuning/tuned_state.hpp>

namespace nonzero::detail {

struct GraphView {
  int rows, cols;
  const int *offsets, *columns;

  KOKKOS_FUNCTION int degree(Index row) const { return row < rows ? offsets[row + 1] - offsets[row] : 0; }

  /// The edge from `row` to `column`, or -1.
  KOKKOS_FUNCTION int find(Index row, Index column) const {
    const Index edge = bisect(offsets[row], offsets[row + 1], [&](Index e) { return columns[e] >= column; });
    return edge < offsets[row + 1] && columns[edge] == column ? static_cast<int>(edge) : -1;
  }
};

template <class Exec>
struct Graph {
  int rows = 0, cols = 0;
  Array<const int, Exec> offsets, columns;
  bool had_repeats = false;

  Index edges() const { return length(columns); }
  GraphView view() const { return {rows, cols, offsets.data(), columns.data()}; }
};

/// Shares the pattern's columns if they are in order already. The pattern has fewer than 2^31 entries.
template <class Exec>
Graph<Exec> sorted_graph(const Exec& exec, const Pattern<Exec>& pattern);

}  // namespace nonzero::detail

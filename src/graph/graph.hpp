// The pattern as the layouts are built from it: a graph of nodes, with sorted rows and no repeats. Each edge
// stands for a full block of the matrix.
#pragma once

#include <nonzero/core/detail/linear_map.hpp>
#include <nonzero/formats/detail/segments.hpp>
#include <nonzero/formats/detail/split_matrix.hpp>

namespace nonzero::detail {

/// Of a word with a bit for each edge of a node.
KOKKOS_FORCEINLINE_FUNCTION int lowest_bit(std::uint64_t bits) {
  const std::uint64_t below = ~bits & (bits - 1);
  return count_bits(std::uint32_t(below)) + count_bits(std::uint32_t(below >> 32));
}

inline constexpr int largest_block = 6;

/// The place of `value` in an ascending list, or `size`.
KOKKOS_FORCEINLINE_FUNCTION int place_in(const int* list, int size, int value) {
  int place = 0;  // a bisection with no branch to mispredict
  for (int left = size; left > 1; left -= left >> 1) place += list[place + (left >> 1) - 1] < value ? left >> 1 : 0;
  return size > 0 && list[place] == value ? place : size;
}
KOKKOS_INLINE_FUNCTION Index look_up(const int* list, Index size, Index value) {
  return value == static_cast<int>(value) ? place_in(list, static_cast<int>(size), static_cast<int>(value)) : size;
}

struct GraphView {
  int rows, cols;
  const int *offsets, *columns;

  KOKKOS_FUNCTION int degree(Index row) const { return row < rows ? offsets[row + 1] - offsets[row] : 0; }

  /// The edge from `row` to `column`, or -1.
  KOKKOS_FUNCTION int find(Index row, Index column) const {
    const Index k = look_up(columns + offsets[row], degree(row), column);
    return k < degree(row) ? static_cast<int>(offsets[row] + k) : -1;
  }
};

template <class Exec>
struct Graph {
  int rows = 0, cols = 0;
  Array<const int, Exec> offsets, columns;
  int block = 1;      // rows of the matrix a node
  int first_row = 0;  // of node 0, and its first column
  /// For a reordered graph: the number here of each of the caller's nodes, and the reverse.
  Array<int, Exec> new_of_old = {}, old_of_new = {};

  Index edges() const { return length(columns); }
  Nodes row_nodes() const { return {block, first_row, rows}; }
  Nodes column_nodes() const { return {block, first_row, cols}; }
  GraphView view() const { return {rows, cols, offsets.data(), columns.data()}; }
};

/// Finds the caller's entry at a row and a column.
struct EntryFinder {
  GraphView graph;
  const int* entry_of_edge;  // null if they are the same

  KOKKOS_FUNCTION int operator()(Index row, Index column) const {
    const int edge = graph.find(row, column);
    return edge < 0 || entry_of_edge == nullptr ? edge : entry_of_edge[edge];
  }
};

/// The caller's pattern, of 1 to 2^31 - 1 entries, and its graph with one row a node.
template <class Exec>
struct SortedPattern {
  /// Shares the pattern's columns if they are in order already.
  SortedPattern(const Exec& exec, const Pattern<Exec>& source);

  bool has_repeats() const { return graph.edges() < pattern.entries(); }
  /// Only without repeats.
  EntryFinder finder() const { return {graph.view(), entry_of_edge.data()}; }

  Pattern<Exec> pattern;
  Graph<Exec> graph;
  Array<int, Exec> entry_of_edge;
};

/// An entry outside the blocks costs its own index and a second visit to y, which 3 x 3 blocks make up for if they hold
/// about this share.
inline constexpr double enough_in_blocks = 0.8;

struct Alignment {
  Nodes nodes;
  double share;  // of the entries, in full blocks
};

/// The first start of such blocks that holds enough of the entries, or else row 0. With `extra_rows`, a few rows at
/// either end may lie in no block.
template <class Exec>
Alignment align_blocks(const Exec& exec, const Graph<Exec>& graph, int block, bool extra_rows);

/// The largest blocks that hold enough of the entries; single rows if there are none.
template <class Exec>
Nodes find_blocks(const Exec& exec, const Graph<Exec>& graph, bool extra_rows);

/// The graph of the full blocks between `nodes`.
template <class Exec>
Graph<Exec> block_graph(const Exec& exec, const Graph<Exec>& graph, const Nodes& nodes);

/// A row with more edges than this is a hub, such as a constraint on many nodes, or a point that springs tie to all.
inline Index longest_ordinary_row(Index rows, Index edges) {
  return 128 + 16 * divide_up(edges, larger<Index>(rows, 1));
}

template <class Exec>
Index count_hubs(const Exec& exec, const Graph<Exec>& graph) {
  const GraphView g = graph.view();
  const Index longest = longest_ordinary_row(graph.rows, graph.edges());
  return sum_of(
      "Nonzero::count_hubs", exec, g.rows, NONZERO_LAMBDA(Index i) { return g.degree(i) > longest ? 1 : 0; });
}

/// The nodes of a square graph, in an order in which neighbours lie close together. Hubs come after the others.
template <class Exec>
Array<int, Exec> breadth_first_order(const Exec& exec, const Graph<Exec>& graph);

/// The graph in that order.
template <class Exec>
Graph<Exec> reordered(const Exec& exec, const Graph<Exec>& graph);

/// The i-th of a sequence that spreads evenly over [0, count) without falling into step with any grid.
KOKKOS_INLINE_FUNCTION Index spread(Index i, Index count) {
  return static_cast<Index>((std::uint64_t(i + 1) * 0x9e3779b9 & 0xffffffff) * std::uint64_t(count) >> 32);
}

}  // namespace nonzero::detail

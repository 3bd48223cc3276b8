// Sorting the pattern, and finding its blocks.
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

/// Calls `visit(other node)` for each full block of a node, ascending.
template <class Visit>
KOKKOS_FUNCTION void visit_full_blocks(const GraphView& g, Index node, int block, const Visit& visit) {
  const Index first = node * block;
  int next[largest_block];
  for (int r = 0; r < block; ++r) next[r] = g.offsets[first + r];
  for (; next[0] < g.offsets[first + 1]; ++next[0]) {
    const int column = g.columns[next[0]];
    bool full = column % block == 0;
    for (int r = 0; r < block && full; ++r) {
      const int end = g.offsets[first + r + 1];
      while (next[r] < end && g.columns[next[r]] < column) ++next[r];
      full = end - next[r] >= block && g.columns[next[r] + block - 1] == column + block - 1;
    }
    if (full) visit(column / block);
  }
}

/// The entries of the sampled nodes: all, or those `in_blocks`. Very long rows go to the remainder anyway.
template <class Exec>
Index count_sampled(const Exec& exec, const GraphView& g, int block, Index nodes, Index samples, bool in_blocks) {
  return sum_of(
      "Nonzero::tune::sample_blocks", exec, samples, NONZERO_LAMBDA(Index i) {
        const Index node = samples == nodes ? i : spread(i, nodes);
        const Index all = g.offsets[(node + 1) * block] - g.offsets[node * block];
        if (all > 1024 * block * block) return Index(0);
        Index count = 0;
        if (in_blocks) visit_full_blocks(g, node, block, [&](int) { count += block * block; });
        return in_blocks ? count : all;
      });
}

/// Of the entries of a sample of the nodes.
template <class Exec>
double share_in_full_blocks(const Exec& exec, const GraphView& g, int block) {
  const Index nodes = g.rows / block, samples = smaller<Index>(nodes, 2048);
  const auto count = [&](bool in_blocks) { return count_sampled(exec, g, block, nodes, samples, in_blocks); };
  return static_cast<double>(count(true)) / static_cast<double>(larger(count(false), 1));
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

template <class Exec>
int find_block_size(const Exec& exec, const Graph<Exec>& graph) {
  // An entry outside the blocks costs its own index and a second visit to y, which 3 x 3 blocks make up for
  // if they hold about this share.
  constexpr double enough = 0.8;
  int best = 1;
  double best_share = enough;
  for (int block = 2; block <= largest_block; ++block) {
    if (graph.rows % block != 0 || graph.cols % block != 0) continue;
    if (const double share = share_in_full_blocks(exec, graph.view(), block); share >= best_share) {
      best = block;
      best_share = larger(enough, share - 0.05);  // a multiple must hold nearly as much
    }
  }
  return best;
}

template <class Exec>
Graph<Exec> block_graph(const Exec& exec, const Graph<Exec>& graph, int block) {
  if (block == 1) return graph;
  const GraphView g = graph.view();
  const int nodes = g.rows / block;
  const auto offsets = allocate<int, Exec>("Nonzero::tune::block_graph", Index(nodes) + 1);
  for_each(
      "Nonzero::tune::count_blocks", exec, nodes, NONZERO_LAMBDA(Index node) {
        int count = 0;
        visit_full_blocks(g, node, block, [&](int) { ++count; });
        offsets(node) = count;
      });
  const auto columns = allocate<int, Exec>("Nonzero::tune::block_graph", counts_to_offsets(exec, offsets));
  for_each(
      "Nonzero::tune::list_blocks", exec, nodes, NONZERO_LAMBDA(Index node) {
        int next = offsets(node);
        visit_full_blocks(g, node, block, [&](int other) { columns(next++) = other; });
      });
  return {nodes, g.cols / block, offsets, columns, block};
}

#define NONZERO_INSTANTIATE(Exec)                                \
  template struct SortedPattern<Exec>;                           \
  template int find_block_size(const Exec&, const Graph<Exec>&); \
  template Graph<Exec> block_graph(const Exec&, const Graph<Exec>&, int);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail

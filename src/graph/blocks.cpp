// Finding the full blocks of a graph with one row a node.
#include <nonzero/core/detail/sums.hpp>

#include "graph/graph.hpp"

namespace nonzero::detail {
namespace {

/// Calls `visit(other node)` for each full block of a node, ascending.
template <class Visit>
KOKKOS_FUNCTION void visit_full_blocks(const GraphView& g, const Nodes& nodes, Index node, const Visit& visit) {
  const int block = nodes.block;
  const Index first = nodes.first + node * block;
  int next[largest_block];
  for (int r = 0; r < block; ++r) next[r] = g.offsets[first + r];
  for (; next[0] < g.offsets[first + 1]; ++next[0]) {
    const int column = g.columns[next[0]];
    bool full = column >= nodes.first && nodes.within(column) == 0;
    for (int r = 0; r < block && full; ++r) {
      const int end = g.offsets[first + r + 1];
      while (next[r] < end && g.columns[next[r]] < column) ++next[r];
      full = end - next[r] >= block && g.columns[next[r] + block - 1] == column + block - 1;
    }
    if (full) visit((column - nodes.first) / block);
  }
}

struct Sampled {
  double all, in_blocks;
};

/// Of the entries of a sample of the nodes. Very long rows go to the remainder anyway.
template <class Exec>
double share_in_full_blocks(const Exec& exec, const GraphView& g, const Nodes& nodes) {
  const Index samples = smaller<Index>(nodes.count, 2048), area = nodes.block * nodes.block;
  const auto found = sum_over<Sampled>(
      "Nonzero::tune::sample_blocks", exec, nullptr, samples, NONZERO_LAMBDA(Index i, Sampled & sums) {
        const Index node = samples == nodes.count ? i : spread(i, nodes.count),
                    first = nodes.first + node * nodes.block;
        const Index all = g.offsets[first + nodes.block] - g.offsets[first];
        if (all > 1024 * area) return;
        sums.all += static_cast<double>(all);
        visit_full_blocks(g, nodes, node, [&](int) { sums.in_blocks += static_cast<double>(area); });
      });
  return found.in_blocks / larger(found.all, 1);
}

}  // namespace

template <class Exec>
Alignment align_blocks(const Exec& exec, const Graph<Exec>& graph, int block, bool extra_rows) {
  Alignment best{{block, 0, graph.rows / block}, block == 1 ? 1.0 : -1.0};
  const int starts = extra_rows && graph.rows == graph.cols ? smaller(block, graph.rows) : 1;
  for (int first = 0; first < starts && best.share < enough_in_blocks; ++first) {
    const Nodes nodes{block, first, (graph.rows - first) / block};
    const double share = share_in_full_blocks(exec, graph.view(), nodes);
    if (first == 0 || share >= enough_in_blocks) best = {nodes, share};
  }
  return best;
}

template <class Exec>
Nodes find_blocks(const Exec& exec, const Graph<Exec>& graph, bool extra_rows) {
  Alignment best{{1, 0, graph.rows}, 0};
  for (int block = 2; block <= largest_block; ++block) {
    if (!extra_rows && (graph.rows % block != 0 || graph.cols % block != 0)) continue;
    const Alignment found = align_blocks(exec, graph, block, extra_rows);
    // A multiple must hold nearly as much.
    if (found.share >= larger(enough_in_blocks, best.share - 0.05)) best = found;
  }
  return best.nodes;
}

template <class Exec>
Graph<Exec> block_graph(const Exec& exec, const Graph<Exec>& graph, const Nodes& nodes) {
  if (nodes.block == 1) return graph;
  const GraphView g = graph.view();
  const auto offsets = allocate<int, Exec>("Nonzero::tune::block_graph", Index(nodes.count) + 1);
  for_each(
      "Nonzero::tune::count_blocks", exec, nodes.count, NONZERO_LAMBDA(Index node) {
        int count = 0;
        visit_full_blocks(g, nodes, node, [&](int) { ++count; });
        offsets(node) = count;
      });
  const auto columns = allocate<int, Exec>("Nonzero::tune::block_graph", counts_to_offsets(exec, offsets));
  for_each(
      "Nonzero::tune::list_blocks", exec, nodes.count, NONZERO_LAMBDA(Index node) {
        int next = offsets(node);
        visit_full_blocks(g, nodes, node, [&](int other) { columns(next++) = other; });
      });
  return {nodes.count, (g.cols - nodes.first) / nodes.block, offsets, columns, nodes.block, nodes.first};
}

#define NONZERO_INSTANTIATE(Exec)                                              \
  template Alignment align_blocks(const Exec&, const Graph<Exec>&, int, bool); \
  template Nodes find_blocks(const Exec&, const Graph<Exec>&, bool);           \
  template Graph<Exec> block_graph(const Exec&, const Graph<Exec>&, const Nodes&);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail

// Finding the full blocks of a graph with one row a node.
#include <nonzero/core/detail/sums.hpp>

#include "graph/graph.hpp"

namespace nonzero::detail {
namespace {

/// An entry outside the blocks costs its own index and a second visit to y, which 3 x 3 blocks make up for if they hold
/// about this share.
constexpr double enough = 0.8;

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

struct Alignment {
  Nodes nodes;
  double share;
};

/// The first start of the blocks that holds enough of the entries, or else row 0.
template <class Exec>
Alignment best_alignment(const Exec& exec, const GraphView& g, int block, bool extra_rows) {
  Alignment best{{block, 0, g.rows / block}, -1};
  const int starts = extra_rows && g.rows == g.cols ? smaller(block, g.rows) : 1;
  for (int first = 0; first < starts && best.share < enough; ++first) {
    const Nodes nodes{block, first, (g.rows - first) / block};
    if (const double share = share_in_full_blocks(exec, g, nodes);
        share > best.share && (first == 0 || share >= enough))
      best = {nodes, share};
  }
  return best;
}

}  // namespace

template <class Exec>
int find_block_size(const Exec& exec, const Graph<Exec>& graph, bool extra_rows) {
  int best = 1;
  double best_share = enough;
  for (int block = 2; block <= largest_block; ++block) {
    if (!extra_rows && (graph.rows % block != 0 || graph.cols % block != 0)) continue;
    if (const double share = best_alignment(exec, graph.view(), block, extra_rows).share; share >= best_share) {
      best = block;
      best_share = larger(enough, share - 0.05);  // a multiple must hold nearly as much
    }
  }
  return best;
}

template <class Exec>
bool has_blocks(const Exec& exec, const Graph<Exec>& graph, int block) {
  return best_alignment(exec, graph.view(), block, true).share >= enough;
}

template <class Exec>
Graph<Exec> block_graph(const Exec& exec, const Graph<Exec>& graph, int block) {
  if (block == 1) return graph;
  const GraphView g = graph.view();
  const Nodes nodes = best_alignment(exec, g, block, true).nodes;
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
  return {nodes.count, (g.cols - nodes.first) / block, offsets, columns, block, nodes.first};
}

#define NONZERO_INSTANTIATE(Exec)                                      \
  template int find_block_size(const Exec&, const Graph<Exec>&, bool); \
  template bool has_blocks(const Exec&, const Graph<Exec>&, int);      \
  template Graph<Exec> block_graph(const Exec&, const Graph<Exec>&, int);
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE)

}  // namespace nonzero::detail

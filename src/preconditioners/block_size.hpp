// The dofs of a node, as the pattern of a matrix shows them on all ranks.
#pragma once

#include "graph/structure.hpp"
#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// The size of the blocks that all ranks have, or 0. A rank without rows has no say, and gives 0 as its `own`.
template <class Exec>
int common_block_size(Context<Exec>& context, int own) {
  struct Objections {
    double to[largest_block + 1];
  } objections{};
  for (int block = 2; block <= largest_block; ++block) objections.to[block] = own % block == 0 ? 0 : 1;
  objections.to[0] = own;
  objections = context.largest(objections);
  int block = larger(static_cast<int>(objections.to[0]), 1);
  while (block > 1 && objections.to[block] > 0) --block;
  return block > 1 ? block : 0;
}

template <class Exec>
int block_size_on_all_ranks(Context<Exec>& context, const Pattern<Exec>& pattern) {
  return common_block_size(context, pattern.rows == 0 ? 0 : Structure<Exec>::block_size(context.exec, pattern));
}

template <class Exec>
int block_size_on_all_ranks(Context<Exec>& context, const NodeGraph<Exec>& graph) {
  const GraphView g = graph.view();
  const int owned = graph.columns.own.count;
  const auto is_owned = NONZERO_LAMBDA(Index, int e) { return g.columns[e] < owned; };
  Graph<Exec> local{g.rows, owned, graph.offsets.view(context.exec), graph.indices.view(context.exec)};
  if (g.cols > owned) local = select_edges(context.exec, local, is_owned);
  return common_block_size(context, g.rows == 0 ? 0 : find_blocks(context.exec, local, false).block);
}

}  // namespace nonzero::detail

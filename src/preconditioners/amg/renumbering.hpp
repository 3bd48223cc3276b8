// A numbering of the hierarchy's own, for a matrix whose nodes are numbered far from their neighbours, as by a mesher.
// It brings the columns within 16 bits, and the roots of aggregates into a good order.
#pragma once

#include "layouts/layout.hpp"
#include "sparse/import.hpp"
#include "sparse/split_graph.hpp"

namespace nonzero::detail {

/// `plan` is that of A in the caller's numbering. Returns whether any rank has replaced it.
template <class Wide, class Exec>
bool renumber_if_scattered(Context<Exec>& context, const AnyRows<Wide, Exec>& A, Import<Wide, Exec>& plan) {
  const Exec& exec = context.exec;
  if (!std::holds_alternative<SplitMatrix<Wide, Exec>>(A)) return false;
  const auto samples = context.template take<int>(scatter_samples);
  const bool is_scattered = is_too_scattered(exec, plan.graph.view(), samples.data());
  if (!context.any(is_scattered)) return false;

  const int block = plan.block, nodes = is_scattered ? plan.graph.rows.count : 0;
  Array<int, Exec> order;
  if (is_scattered)
    order = breadth_first_order(exec, SplitGraph<Exec>::of(context, plan.graph, nodes).inside_as_graph(exec, block));
  const auto places = context.template take<int>(nodes);
  const int* const node_at = order.data();
  int* const place_of = places.data();
  for_each(
      "Nonzero::Amg::renumber", exec, nodes,
      NONZERO_LAMBDA(Index place) { place_of[node_at[place]] = static_cast<int>(place); });
  plan = {};
  plan = Import<Wide, Exec>::of(context, A, block,
                                is_scattered ? Numbering{node_at, {block, 0, nodes}, place_of} : Numbering());
  wait_for(exec);
  return true;
}

}  // namespace nonzero::detail

// Which nodes form one node of the next level. An aggregate may have nodes of several ranks.
#pragma once

#include "preconditioners/amg/strength.hpp"

namespace nonzero::detail {

struct Aggregates {
  std::vector<Index> starts;  // of the aggregates whose roots each rank has
  /// For each node and ghost: the global number of its aggregate, or -1 if nothing pulls on it. Smoothing alone can
  /// handle such a node.
  Buffer<Index> of_node;
};

template <class Exec>
Aggregates find_aggregates(Context<Exec>& context, const NodeGraph<Exec>& graph, const Strength<Exec>& strength,
                           int block, int modes);

}  // namespace nonzero::detail

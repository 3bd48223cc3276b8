// The messages and bytes that a rank receives in one cycle, for `report()`.
#pragma once

#include <set>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

struct Traffic {
  double messages, bytes;

  /// For `products` with vectors of `node_bytes` on these `nodes`.
  template <class Exec>
  void add(const NodeSet<Exec>& nodes, std::size_t node_bytes, int products) {
    std::set<int> owners;
    for (const Index ghost : nodes.ghosts()) owners.insert(nodes.own.owner(ghost));
    messages += static_cast<double>(products * owners.size());
    bytes += static_cast<double>(products * nodes.ghosts().size() * node_bytes);
  }
};

/// The `levels` are a Hierarchy's, and an element of the cycle's vectors has `scalar_bytes`.
template <class Levels, class IsVisitedTwice>
Traffic traffic_of_cycle(const Levels& levels, std::size_t scalar_bytes, const IsVisitedTwice& is_visited_twice) {
  Traffic traffic{};
  int visits = 1;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    const auto& level = levels[l];
    const std::size_t node_bytes = level.block * scalar_bytes;
    visits *= is_visited_twice(l) ? 2 : 1;
    if (level.smoothed) {
      const int steps = 2 * static_cast<int>(level.smoothed->steps.size());  // before and after the correction
      const int products = steps - (level.transfer ? 0 : 1);
      traffic.add(level.graph.columns, node_bytes, visits * products + (is_visited_twice(l) ? visits / 2 : 0));
      if (const auto& factored = level.smoothed->factored) {
        traffic.add(factored->G->graph().columns, node_bytes, visits * steps);
        traffic.add(factored->transposed->graph().columns, node_bytes, visits * steps);
      }
    }
    if (const auto& transfer = level.transfer) {
      traffic.add(transfer->R.graph().columns, node_bytes, visits);
      traffic.add(transfer->P.graph().columns, levels[l + 1].block * scalar_bytes,
                  is_visited_twice(l + 1) ? 2 * visits : visits);
    }
  }
  return traffic;
}

}  // namespace nonzero::detail

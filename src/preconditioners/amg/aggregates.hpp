// Which nodes form one node of the next level. A node is `block` consecutive rows.
#pragma once

#include "graph/graph.hpp"

namespace nonzero::detail {

template <class Exec>
struct Aggregates {
  /// `weights` has the size of each entry relative to the diagonal.
  Aggregates(const Exec& exec, const Graph<Exec>& A, const Array<float, Exec>& weights, int block, double threshold);

  void grow(const Exec& exec, const Graph<Exec>& strong);

  int count = 0;
  Array<int, Exec> of_node;  // -1 for a node with no strong coupling, which smoothing alone can handle
};

}  // namespace nonzero::detail

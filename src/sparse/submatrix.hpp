// Some rows and columns of a matrix whose blocks are 1 x 1: the pattern once, and the values as often as they change.
#pragma once

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

template <class Exec>
struct SubmatrixPlan {
  /// The lists have owned rows and columns of A, which is connected. A column that repeats is refused.
  static SubmatrixPlan of(Context<Exec>& context, const NodeGraph<Exec>& A, const Buffer<int>& rows,
                          const Buffer<int>& columns);

  template <class T>
  Buffer<T> values(Context<Exec>& context, const T* of_whole, Life life = Life::temporary) const {
    const auto result = context.template take<T>(graph.edges(), life);
    T* const to = result.data();
    const int* const source = sources.data();
    for_each(
        "Nonzero::sparse::select", context.exec, graph.edges(),
        NONZERO_LAMBDA(Index e) { to[e] = of_whole[source[e]]; });
    return result;
  }

  NodeGraph<Exec> graph;  // connected
  Buffer<int> sources;    // of each edge in A
};

}  // namespace nonzero::detail

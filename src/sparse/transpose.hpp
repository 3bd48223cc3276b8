// The conjugate transpose of a matrix of blocks: its pattern once, and its values as often as they change.
#pragma once

#include "sparse/extension.hpp"

namespace nonzero::detail {

template <class Exec>
struct TransposePlan {
  static TransposePlan of(Context<Exec>& context, const NodeGraph<Exec>& B);

  template <class T>
  void values(Context<Exec>& context, const Blocks<const T>& B, T* result) const {
    Buffer<T> arrived;
    const ExtendedBlocks<T> from = source.fetch(context, B, arrived);
    const Blocks<T> to{graph.view(), B.width, B.height, result};
    for_each_entry(
        "Nonzero::sparse::transpose", context.exec, graph.offsets.view(context.exec), graph.edges(),
        NONZERO_LAMBDA(Index j, Index e) {
          const int i = to.g.columns[e];
          const Index there = from.own.g.find(i, j) - from.own.g.offsets[i], here = e - to.g.offsets[j];
          for (int r = 0; r < to.height; ++r) {
            for (int c = 0; c < to.width; ++c)
              to.row(j, r)[here * to.width + c] = conjugate(from.row(i, c)[there * to.height + r]);
          }
        });
  }
  template <class T>
  Buffer<T> values(Context<Exec>& context, const Blocks<const T>& B) const {
    const auto result = context.template take<T>(graph.edges() * B.height * B.width);
    values(context, B, result.data());
    return result;
  }

  Extension<Exec> source;
  NodeGraph<Exec> graph = {};  // not connected
};

}  // namespace nonzero::detail

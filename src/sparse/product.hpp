// C = A B for matrices of blocks: its pattern once, and its values as often as they change. Each value is summed in the
// order of A's row, so it has the same bits every time.
#pragma once

#include "sparse/extension.hpp"

namespace nonzero::detail {

template <class Exec>
struct ProductPlan {
  /// With `only`, C is just the right factor of a further product: the rows that are empty there stay empty, and the
  /// others need not be in order.
  static ProductPlan of(Context<Exec>& context, const NodeGraph<Exec>& A, const NodeGraph<Exec>& B,
                        const NodeGraph<Exec>* only = nullptr);

  Extension<Exec> right;
  NodeGraph<Exec> graph = {};
};

/// The same pattern with only the ghosts that it uses, connected. The same values fit it.
template <class Exec>
NodeGraph<Exec> with_used_ghosts(Context<Exec>& context, const NodeGraph<Exec>& graph);

/// Compiled for a `wide_t` with itself, and with its `narrow_t` on either side.
template <class Left, class Right, class Exec>
Buffer<wide_t<Left>> product_values(Context<Exec>& context, const ProductPlan<Exec>& plan, const Blocks<const Left>& A,
                                    const Blocks<const Right>& B);

}  // namespace nonzero::detail

// Another order for the rows of a vector.
#pragma once

#include <nonzero/core/detail/parallel.hpp>

namespace nonzero::detail {

/// How rows form nodes: `count` of them, of `block` rows each, from the row `first`. A few rows may lie before and
/// after.
struct Nodes {
  int block = 1, first = 0, count = 0;

  /// -1 for a row in no node.
  KOKKOS_FORCEINLINE_FUNCTION int of(Index row) const {
    const unsigned node = unsigned(row - first) / block;
    return row >= first && node < unsigned(count) ? static_cast<int>(node) : -1;
  }
  KOKKOS_FORCEINLINE_FUNCTION int within(Index row) const { return static_cast<int>(unsigned(row - first) % block); }
};

/// Takes the rows of node i to those of node `image[i]`, and leaves the others where they are.
struct Numbering {
  const int* image = nullptr;  // null if no row moves
  Nodes nodes = {};
  const int* preimage = nullptr;  // may be absent

  Numbering inverse() const { return {preimage, nodes, image}; }

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index row) const {
    if (image == nullptr) return row;
    if (nodes.block == 1) return image[row];
    const int node = nodes.of(row);
    return node < 0 ? row : row + Index(image[node] - node) * nodes.block;
  }
};

}  // namespace nonzero::detail

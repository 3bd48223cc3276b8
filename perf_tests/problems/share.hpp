// Which nodes of a generated problem a rank has, when each makes its own.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "world.hpp"

namespace bench {

using Renumbering = std::function<int(int)>;

inline int unchanged(int number) { return number; }

/// For the rows, of which a node has `block`.
inline Renumbering of_rows(const Renumbering& of_nodes, int block) {
  if (block == 1) return of_nodes;
  return [=](int row) { return of_nodes(row / block) * block + row % block; };
}

/// The nodes are numbered anew, so that each rank's are consecutive.
struct Share {
  Span own = {};
  Renumbering original = unchanged, renumbered = unchanged;
  std::string how = "blocks of rows";
};

/// Of a grid whose nodes are numbered along x, then y, then z: a box for each rank, with the least surface between
/// them. Within a box the nodes keep their order.
Share box_of(const std::array<int, 3>& grid, int rank, int ranks);

}  // namespace bench

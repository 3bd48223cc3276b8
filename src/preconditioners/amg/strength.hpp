// Which couplings between nodes are strong.
//
// The pull of node j on node i is -(w_i^H A_ij v_j) / (w_i^H A_ii v_i), summed over the leading modes v of the matrix
// and w of its adjoint. For diffusion and elasticity alike, that is an entry of a graph Laplacian, in any units. Only a
// positive pull counts, and only beside the strongest ones. On stretched cells, the misleading couplings either push,
// or pull a quarter as hard as the true ones.
#pragma once

#include "preconditioners/amg/level_values.hpp"

namespace nonzero::detail {

template <class Exec>
struct Strength {
  GraphView view() const {
    return {static_cast<int>(partners.size()), nodes_and_ghosts, offsets.data(), neighbours.data()};
  }

  int nodes_and_ghosts;
  /// The couplings that are strong for both their nodes. Aggregates grow along them.
  Buffer<int> offsets, neighbours;
  /// For each edge of the level's graph: whether it is strong for its row. The prolongation spreads along them.
  Buffer<bool> spreads;
  Buffer<int> partners;  // of each node: the one that pulls most, or -1
  Index misfits;         // the nodes that their neighbours push more than they pull
  /// Empty, or for each node: whether it starts an aggregate although it has no strong coupling.
  Buffer<bool> lone_roots = {};
};

/// `threshold` is the option, and `depth` the level's number. With `of_lines`, its nodes are aggregates that grew in
/// one direction only.
template <class Wide, class Exec>
Strength<Exec> find_strength(Context<Exec>& context, const LevelValues<Wide, Exec>& level, double threshold, int depth,
                             bool of_lines);

}  // namespace nonzero::detail

// The near null space that the caller gave, as the hierarchy keeps it.
#pragma once

#include <nonzero/preconditioners/near_null_space.hpp>

#include "sparse/context.hpp"

namespace nonzero::detail {

/// Without given vectors, there is one for each dof of a node, which is 1 there in every node.
template <class Wide, class Exec>
struct GivenModes {
  /// Refuses vectors that are not finite. It makes them orthogonal, so that a distant origin of rotations costs no
  /// digits. A `block` of 0 is that of the vectors: 3 where the first three are translations of consecutive dofs.
  static GivenModes of(Context<Exec>& context, const AnyColumns& given, Index rows, int block, int count);

  int block = 1, count = 1;
  int leading = 1;            // the first ones, which together reach every dof
  Buffer<Wide> vectors = {};  // the caller's rows by mode
  bool is_default = true;
  bool has_rotations = false;  // some dofs are reached by none of the three translations, as in shells and beams
};

}  // namespace nonzero::detail

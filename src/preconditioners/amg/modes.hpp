// The near null space that the caller gave, as the hierarchy keeps it.
#pragma once

#include <nonzero/preconditioners/near_null_space.hpp>

#include "sparse/context.hpp"

namespace nonzero::detail {

inline constexpr int most_dofs_of_a_node = 64;

/// Without given vectors, there is one for each dof of a node, which is 1 there in every node.
template <class Wide, class Exec>
struct GivenModes {
  /// Refuses vectors that are not finite. It makes them orthogonal, so that a distant origin of rotations costs no
  /// digits. A `block` of 0 is that of the vectors, such as 3 where the first three are translations of consecutive
  /// dofs; or the one that was `guessed`, if that is no part of theirs.
  static GivenModes of(Context<Exec>& context, const AnyColumns& given, Index rows, int block, int guessed, int count);

  int block = 1, count = 1;
  int leading = 1;            // the first ones, which together reach every dof of a block
  Buffer<Wide> vectors = {};  // the caller's rows by mode
  bool is_default = true;
  bool has_rotations = false;    // some dofs are reached by none of the three translations, as in shells and beams
  int kinds_of_dofs = 1;         // the first modes that together reach every dof, whatever the block
  bool are_out_of_turn = false;  // the rows are not of those kinds in turn
};

}  // namespace nonzero::detail

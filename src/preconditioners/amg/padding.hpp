// A matrix in which the rows of each node stand together, and all nodes have one size. A dof that a node lacks gets a
// row with nothing beside its diagonal, as a fixed one has.
#pragma once

#include "preconditioners/amg/nodes.hpp"

namespace nonzero::detail {

template <class Exec>
struct Padding {
  /// Gives each row its place. With `has_rotations`, where many nodes lack theirs, those of the others are nodes of
  /// their own.
  static Padding of(Context<Exec>& context, const RowsOfNodes& nodes, bool has_rotations);

  /// Finds the pattern from that of a matrix of single rows, which is connected.
  void set_pattern(Context<Exec>& context, const NodeGraph<Exec>& A);

  template <class Wide>
  NodeMatrix<Wide, Exec> matrix(Context<Exec>& context, const NodeMatrix<Wide, Exec>& A) const;

  Index rows() const { return row_at.size(); }

  int block;
  bool changes_nothing;  // on any rank
  Buffer<int> place_of;  // for each of the caller's rows; after `set_pattern`, for its ghosts too
  Buffer<int> row_at;    // for each place, or -1
  NodeGraph<Exec> graph = {};
};

}  // namespace nonzero::detail

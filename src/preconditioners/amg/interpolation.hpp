// A first prolongation whose weights are known beforehand, as from linear elements to those of a higher order. The
// next level then has the same dofs in each node, and its modes are those of the nodes that it stands on.
#pragma once

#include "preconditioners/amg/diagnosis.hpp"
#include "sparse/galerkin.hpp"

namespace nonzero::detail {

template <class Wide, class Exec>
struct Interpolation {
  /// Of the option `prolongation`, for a matrix with these `rows` here, in nodes of `block`.
  static Interpolation of(Context<Exec>& context, const SplitMatrix<Wide, Exec>& given, Index rows, int block);

  /// Sets `sources`, unless they are known. R is connected.
  void find_sources(Context<Exec>& context, const TransposePlan<Exec>& R);

  /// Sets the prolongation of the matrix or of its adjoint, which is 0 in the rows that are not free, and returns the
  /// coarse modes.
  Buffer<Wide> prolongation(Context<Exec>& context, const LevelValues<Wide, Exec>& fine, bool adjoint,
                            const Scaling& scaling, const NodeGraph<Exec>& R, const NodeGraph<Exec>& coarse,
                            narrow_t<Wide>* result) const;

  NodeGraph<Exec> graph;  // connected
  Buffer<narrow_t<Wide>> weights;
  int block;  // of the weights. With 1, all dofs of a node have the same
  /// For each coarse node, as a column of R: the node that it has the largest share in, or -1.
  Buffer<int> sources = {};
};

}  // namespace nonzero::detail

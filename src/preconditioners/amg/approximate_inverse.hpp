// A factored sparse approximate inverse (FSAI) of a level: G' G, where G is block lower triangular, and G A G' is near
// I. It smooths by two products, with no triangular solve.
//
// A node's row of G has its *patch*: itself, and the earlier nodes that are coupled to it most strongly. The values are
// the node's rows of the inverse Cholesky factor of A on that patch.
#pragma once

#include "preconditioners/amg/level_values.hpp"
#include "sparse/block_map.hpp"
#include "sparse/transpose.hpp"

namespace nonzero::detail {

template <class Exec>
class ApproximateInverse {
 public:
  /// Chooses the patches, from the level's `couplings`.
  ApproximateInverse(Context<Exec>& context, const LevelValues<double, Exec>& level);

  /// For a level whose free rows are known. In the others, G' G is the inverse of the diagonal.
  void set_values(Context<Exec>& context, const LevelValues<double, Exec>& level);

  std::shared_ptr<BlockMap<double, Exec>> G, transposed;

 private:
  Extension<Exec> rows_;  // of A, for all nodes of the patches
  TransposePlan<Exec> transpose_;
};

}  // namespace nonzero::detail

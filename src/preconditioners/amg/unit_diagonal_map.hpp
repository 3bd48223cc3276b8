// A level's matrix for a narrow cycle: S A S, where the diagonal S brings its diagonal to 1, for vectors of `float`.
//
// It stores S A S - I, since the finish of a product can add x. On a large level those values have 16 bits, in slices.
// The place of a diagonal entry then holds its row's rounding errors, so that the row still takes its mode to 0.
#pragma once

#include "layouts/layout.hpp"
#include "preconditioners/amg/level_values.hpp"
#include "sparse/block_map.hpp"

namespace nonzero::detail {

/// On each rank, for slices to pay for their building. A GPU has a thread for each row. Tests change it.
template <class Exec>
inline Index fewest_sliced_rows = on_host<Exec> ? 8192 : 100000;

template <class Exec>
bool is_worth_slices(const Ownership& nodes, int block) {
  return block <= largest_block &&
         nodes.total() * block >= fewest_sliced_rows<Exec> * larger(nodes.ranks_with_nodes(), 1);
}

/// Its finish has no `d`. The level need not be symmetric in its Dirichlet rows and last digits, so a transposed
/// product is one of its own. That takes one column, with no gaps.
template <class Exec>
class UnitDiagonalMap final : public LinearMap<float, Exec> {
 public:
  UnitDiagonalMap(Context<Exec>& context, const NodeGraph<Exec>& graph, int block);

  /// The level is symmetric, its diagonal is nowhere negative, and its free rows are known.
  void set_values(Context<Exec>& context, const LevelValues<double, Exec>& level);

  /// From now on the values have 32 bits. `exact` are those that it was last given.
  void give_up_halves(Context<Exec>& context, const Buffer<double>& exact);

  bool has_halves() const { return slices_ != nullptr; }

  /// Of the values in 16 bits: the mean square of what their errors still add to S A S v, over that of v, for the
  /// leading modes v. It is infinite if the errors of some row are too large for its diagonal.
  double rounding() const { return rounding_; }

  /// The diagonal of S, with ghosts. It is 0 where that of A is noise.
  const Buffer<float>& scales() const { return scales_; }

  Index apply(const Exec& exec, Op op, Columns<const float> x, const Finish<float>& finish,
              Columns<float> y) const override;

 private:
  void make_slices(Context<Exec>& context);

  NodeGraph<Exec> graph_;
  int block_;
  Buffer<float> scales_;
  double rounding_ = 0;

  LayoutPointer<Exec> slices_;
  Buffer<Half> halves_;
  /// What the slices lack, and adds them: the ghosts and the longest rows, if there are any. Or else all values.
  std::shared_ptr<BlockMap<float, Exec>> singles_;
  MapPointer<float, Exec> without_identity_;
  ScratchVector<float, Exec> transposed_;
};

}  // namespace nonzero::detail

// A level's matrix for a narrow cycle: S A S, where the diagonal S brings its diagonal to 1.
//
// It stores S A S - I, since the finish of a product can add x. On a large level those values have 16 bits, in slices.
// The place of a diagonal entry then holds its row's rounding errors, so that the row still takes its mode to 0.
#pragma once

#include "layouts/layout.hpp"
#include "preconditioners/amg/level_values.hpp"
#include "sparse/block_map.hpp"

namespace nonzero::detail {

/// On each rank, for slices to pay for their building. On an H100, they just do so in one solve with 400,000 rows
/// of 14 entries, and gain with 340,000 of 28. Tests change it.
template <class Exec>
inline Index fewest_sliced_rows = on_host<Exec> ? 8192 : 300000;

template <class Exec>
bool is_worth_slices(const Ownership& nodes, int block) {
  return block <= largest_block &&
         nodes.total() * block >= fewest_sliced_rows<Exec> * larger(nodes.ranks_with_nodes(), 1);
}

/// I + M, for an M that is set later. Its finish has no `d`.
template <class Vector, class Exec>
struct PlusIdentityMap final : LinearMap<Vector, Exec> {
  explicit PlusIdentityMap(Index rows) : LinearMap<Vector, Exec>(rows, rows) {}

  static Finish<Vector> with_identity(Finish<Vector> finish) {
    if (finish.d != nullptr) fail("Amg", "a level with a unit diagonal takes no weights");
    finish.gamma += finish.alpha;
    return finish;
  }

  Index apply(const Exec& exec, Op op, Columns<const Vector> x, const Finish<Vector>& finish,
              Columns<Vector> y) const override {
    return M->apply(exec, op, x, with_identity(finish), y);
  }

  MapPointer<Vector, Exec> M;
};

/// Its finish has no `d`. The level need not be symmetric in its Dirichlet rows and last digits, so a transposed
/// product is one of its own. That takes one column, with no gaps.
template <class Exec>
class UnitDiagonalMap final : public LinearMap<double, Exec> {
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

  Index apply(const Exec& exec, Op op, Columns<const double> x, const Finish<double>& finish,
              Columns<double> y) const override;

  /// Untransposed only.
  const LinearMap<float, Exec>& for_floats() const { return for_floats_; }

 private:
  void make_slices(Context<Exec>& context);
  /// Adds values of 32 bits on these edges to those of the slices, if there are any.
  void add_singles(Context<Exec>& context, const NodeGraph<Exec>& edges);

  NodeGraph<Exec> graph_;
  int block_;
  Buffer<float> scales_;
  double rounding_ = 0;

  LayoutPointer<Exec> slices_;
  Buffer<Half> halves_;
  /// What the slices lack, and adds them: the ghosts and the longest rows, if there are any. Or else all values.
  std::shared_ptr<BlockMap<double, Exec>> singles_;
  PlusIdentityMap<float, Exec> for_floats_;
  PlusIdentityMap<double, Exec> for_doubles_;
  ScratchVector<double, Exec> transposed_;
};

}  // namespace nonzero::detail

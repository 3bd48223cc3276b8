// From one level to the next: the prolongation P, the restriction R, and the coarse matrix R A P.
//
// On each aggregate, the modes V are cut off and factored as V = T U, with T orthonormal. U holds the next level's
// modes, and P = (I - damping A) T. Where that would reach an aggregate along weak couplings only, the row's own
// aggregate takes the terms. So P stays sparse, and still makes the smoothed modes from the coarse ones. R is the
// adjoint of what the same steps give for the adjoint of A. A thin structure's P has the same pattern, with the
// values of least_energy.hpp. An Interpolation takes the place of all that.
#pragma once

#include <optional>

#include "preconditioners/amg/aggregates.hpp"
#include "preconditioners/amg/interpolation.hpp"
#include "sparse/block_map.hpp"
#include "sparse/galerkin.hpp"

namespace nonzero::detail {

/// All that depends only on the aggregates.
template <class Exec>
struct TransferPatterns {
  /// The ranks own the aggregates as `coarse` says. There are none if R A P would have over `most_edges`.
  static std::optional<TransferPatterns> of(Context<Exec>& context, const NodeGraph<Exec>& A, Strength<Exec> strength,
                                            Aggregates aggregates, const Ownership& coarse, double most_edges);

  /// Of an Interpolation, which has no aggregates.
  static TransferPatterns of(Context<Exec>& context, const NodeGraph<Exec>& A, const NodeGraph<Exec>& P);

  const NodeGraph<Exec>& R() const { return coarse.transpose.graph; }

  NodeGraph<Exec> P = {};
  Galerkin<Exec> coarse = {};
  /// For each column of A, and of R: its aggregate as a column of P, or -1.
  Buffer<int> aggregate_of = {}, home_of = {};
};

template <class Wide, class Exec>
struct Transfer {
  Transfer(Context<Exec>& context, TransferPatterns<Exec> its_patterns, int block, int modes);
  Transfer(Context<Exec>& context, const NodeGraph<Exec>& A, Interpolation<Wide, Exec> given, int block);

  /// Sets the values of P and R, and returns the next level with its modes and its scales.
  LevelValues<Wide, Exec> set_values(Context<Exec>& context, const LevelValues<Wide, Exec>& fine,
                                     const Scaling& scaling, const NodeGraph<Exec>& coarse);

  /// Turns those values into the ones between two levels that have been scaled to a unit diagonal, and makes the maps
  /// for vectors of `float`. The scales of a level that is solved directly are empty.
  void make_narrow(Context<Exec>& context, const Buffer<float>& fine_scales, const Buffer<float>& coarse_scales);

  TransferPatterns<Exec> patterns;
  BlockMap<Wide, Exec> P, R;
  MapPointer<float, Exec> narrow_P = {}, narrow_R = {};  // they share the values
  std::optional<Interpolation<Wide, Exec>> interpolation = {};
};

}  // namespace nonzero::detail

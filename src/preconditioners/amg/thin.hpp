// Thin structures: shells, beams, and solids whose walls have one or two elements. They bend far more easily than they
// stretch, so that errors of low energy are not smooth. Their levels get a stronger smoother
// (approximate_inverse.hpp) and a better prolongation (least_energy.hpp).
#pragma once

#include "preconditioners/amg/level_values.hpp"

namespace nonzero::detail {

/// A thin structure has so many modes, and no more dofs in a node.
inline constexpr int rigid_motions = 6;

/// Of a first level of 3 dofs a node, whose modes are rigid motions: whether the mesh around many nodes is flat.
template <class Exec>
bool has_thin_walls(Context<Exec>& context, const LevelValues<double, Exec>& level);

/// For each node and ghost: the upper triangle W, row by row, for which W' A_ii W = I. It is 0 in the rows that are not
/// free.
template <class Exec>
Buffer<double> factors_of_nodes(Context<Exec>& context, const LevelValues<double, Exec>& level);

/// For each edge: the Frobenius norm of W_i' A_ij W_j, which depends on no units and no axes.
template <class Exec>
Buffer<float> couplings_of_blocks(Context<Exec>& context, const LevelValues<double, Exec>& level);

}  // namespace nonzero::detail

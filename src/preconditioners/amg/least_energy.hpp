// The prolongation of a thin structure. Among those on P's pattern that make the modes from the coarse ones, conjugate
// gradients seek the one whose columns have the least energy, trace(P' A P).
#pragma once

#include "preconditioners/amg/level_values.hpp"
#include "sparse/extension.hpp"

namespace nonzero::detail {

/// `start` has the values of such a P, and is overwritten. The `coarse_modes` have P's ghosts.
template <class Exec>
void minimize_energy(Context<Exec>& context, const LevelValues<double, Exec>& level, const NodeGraph<Exec>& P,
                     const Extension<Exec>& rows_of_P, const double* coarse_modes, double* start);

}  // namespace nonzero::detail

// Bilinear elements on a rectangle, for the kinds of problem that multigrid finds hard. No Kokkos here.
#pragma once

#include "support/model.hpp"

namespace test {

/// Diffusion on `n` x `n` inner nodes of cells that are `aspect` times as long as wide.
Model stretched_cells(int n, double aspect);

/// Diffusion on a square whose cells grow, from 1,000 times thinner than wide at one wall.
Model boundary_layer(int cells);

/// Diffusion on 96 x 96 cells, fixed along one edge. 16 inclusions of 12 x 12 cells conduct `contrast` times as well.
Model inclusions(double contrast);

/// Convection in a vortex of speed up to 2 on the unit square, with diffusion along the streamlines as in SUPG.
Model vortex(int cells, double diffusion);

/// diag(left) A diag(right). An empty list stands for ones.
Model in_units(Model A, const std::vector<double>& left, const std::vector<double>& right);

}  // namespace test

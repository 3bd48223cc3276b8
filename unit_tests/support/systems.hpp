// Finite-element systems on uniform grids, of any size, as plain lists. No Kokkos here.
#pragma once

#include "support/model.hpp"

namespace test {

/// Its constraints are its last rows.
struct ConstrainedSystem {
  Model A;
  Numbers b;
  int constraints;
  Model pressure_mass = {};
};

/// Stokes flow in a square of Taylor-Hood quadrilaterals, driven by its lid. The pressure is fixed only up to a
/// constant. With `porous`, the mass matrix takes the place of the viscous term, and a swirling force that of the lid.
ConstrainedSystem cavity(int cells, bool porous = false);

/// The cavity with a block C, as if fluid seeped between neighbouring pressures: that multiple of their Laplacian.
ConstrainedSystem with_seepage(ConstrainedSystem flow, double permeability);

struct Body {
  Model stiffness, mass;
  std::vector<Numbers> axes;  // the nodes' x, y and z
};

/// An elastic brick of 2 x 1 x 1, of trilinear cubes, `cells` to a unit of length. If it is `clamped`, the dofs at x =
/// 0 keep only their diagonal entry of the stiffness, and have no mass.
Body brick(int cells, bool clamped);

/// The brick under its weight. Multipliers hold the mean displacement of its far end, and tie two corners of that.
ConstrainedSystem with_multipliers(const Body& body);

/// Row and column i become `place[i]`.
Model renumbered(Model model, const std::vector<int>& place);
Numbers renumbered(const Numbers& x, const std::vector<int>& place);

/// D^H A D for a diagonal D of phases: complex, and Hermitian with the same eigenvalues if A is.
Model with_phases(Model model);

/// The smallest of gallery::laplace2d, ascending.
std::vector<double> grid_eigenvalues(int edge, int count);

}  // namespace test

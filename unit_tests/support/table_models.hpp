// The models of the manual's table of solvers, in docs/amg.md. No Kokkos here.
#pragma once

#include "support/systems.hpp"

namespace test {

/// A system under a physical load. Its constraints are its last rows.
struct TableModel {
  Model A;
  Numbers b = Numbers(A.rows, 1);
  std::vector<Numbers> axes = {};  // the nodes' x, y and z, if it is a solid
  Model mass = {};                 // of a solid, lumped; or of the pressure
  int constraints = 0;
  std::vector<int> dofs = {};  // of the nodes, for each row, if some are left out
};

// The solids are of linear tetrahedra, with their inner nodes moved off the grid. They are numbered as by a mesher:
// corners, edges, faces and then the inside, and each of these in no order. A fixed dof keeps only its diagonal entry.

/// An L, clamped along its upright, under its weight.
TableModel solid_bracket();

/// A cantilever whose outer half is 50 times as soft.
TableModel solid_of_two_materials();

/// A block, each of three faces of which is held only along its normal.
TableModel solid_on_rollers();

/// The same without the rows and columns of its fixed dofs, so that a node has from 0 to 3.
TableModel free_dofs_on_rollers();

/// A cantilever 30 times as long as thick.
TableModel slender_solid();

/// A plate 100 times as wide as thick, of two layers of elements, clamped along one side.
TableModel thin_sheet();

/// The bracket, with multipliers that hold the mean displacement of its far end, and tie two nodes of that.
TableModel bracket_with_multipliers();

/// Diffusion on `cells` x `cells` squares, by bilinear elements with a symmetric interior penalty.
TableModel discontinuous_diffusion(int cells);

/// A point source in a square that is `waves` wavelengths wide and absorbs at its edges, by bilinear elements.
TableModel helmholtz(int cells, double waves);

}  // namespace test

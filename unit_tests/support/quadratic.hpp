// Quadratic tetrahedra in a box. No Kokkos here.
#pragma once

#include "support/model.hpp"

namespace test {

struct QuadraticBox {
  int cells;          // along each edge, of six tetrahedra each
  int block = 1;      // diffusion, or with 3 a solid
  double height = 1;  // of a cell, whose other sides are 1
  double poissons_ratio = 0.3;
  bool keeps_fixed = true;  // the nodes at x = 0 keep only their diagonal entry, or are left out
};

struct QuadraticModel {
  Model A;
  std::vector<Numbers> axes;  // the nodes' x, y and z
  Model from_corners;         // the linear interpolation, node by corner
};

/// The inner corners are moved off the grid.
QuadraticModel quadratic_model(const QuadraticBox& box);

/// A matrix of nodes, for `block` dofs in each.
Model for_each_dof(const Model& of_nodes, int block);

}  // namespace test

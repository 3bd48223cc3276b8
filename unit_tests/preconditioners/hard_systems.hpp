// The kinds of problem that multigrid finds hard, most by bilinear elements on a rectangle. No Kokkos here.
#pragma once

#include "support/systems.hpp"

namespace test {

/// Diffusion on `n` x `n` inner nodes of cells that are `aspect` times as long as wide.
Model stretched_cells(int n, double aspect);

/// Diffusion on a square whose cells grow, from 1,000 times thinner than wide at one wall.
Model boundary_layer(int cells);

/// Diffusion on 96 x 96 cells, fixed along one edge. 16 inclusions of 12 x 12 cells conduct `contrast` times as well.
Model inclusions(double contrast);

/// Convection in a vortex of speed up to 2 on the unit square, with diffusion along the streamlines as in SUPG.
Model vortex(int cells, double diffusion);

/// Edge elements for curl curl + `mass` on a square of cells. Each edge points one way or the other at random.
Model edge_elements(int cells, double mass);

/// A flat square of beams, clamped along one side. A node has 3 displacements and 3 rotations.
struct Grillage {
  Model stiffness;
  std::vector<Numbers> modes;
};
Grillage grillage(int edge, double bending);

/// `count` free bricks, end to end.
Body free_beam(int count);

/// Parts that do not touch.
Model unconnected(const std::vector<Model>& parts);

struct FarTies {
  int hubs, ties;  // the latter of each hub
  double spring = 1;
  int block = 1;
  int reach = 0;  // a hub's nodes are among so many consecutive ones; 0: among all
};

/// With more nodes, which springs tie to others at random.
Model with_far_ties(Model A, const FarTies& kind);

/// diag(left) A diag(right). An empty list stands for ones.
Model in_units(Model A, const std::vector<double>& left, const std::vector<double>& right);

}  // namespace test

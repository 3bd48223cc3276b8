// Saddle-point systems of the kinds that engineers build, and their answers. No Kokkos here.
#pragma once

#include <ostream>

#include "support/systems.hpp"

namespace test {

/// A system whose constraints are its last rows, with the coordinates of its nodes if it is a solid.
struct SaddleSystem {
  Model A;
  Numbers b;
  int constraints = 0;
  std::vector<Numbers> axes = {};
  Numbers answer = {};  // where a formula gives it

  int free() const { return A.rows - constraints; }

  /// Appends the constraint that the sum of weight times unknown is `value`.
  void constrain(const std::vector<std::pair<int, double>>& weights, double value = 0);

  /// The known answer, or else that of a direct solve.
  Numbers expected() const;

  /// The larger of the errors of the free unknowns and of the multipliers, each as a share of that block's norm.
  double error_of(const Numbers& found, const Numbers& expected) const;
};

/// Unit cubes of trilinear elements under their weight, held by nothing.
SaddleSystem loose_solid(int along_x, int along_y, int along_z);

/// Six multipliers hold the mean shifts and rotations of each of `bodies` such solids. A force at one corner bends it.
SaddleSystem held_in_the_mean(int along_x, int along_y, int along_z, int bodies = 1);

/// Multipliers pin three corners of its base, and lift the fourth.
SaddleSystem held_at_corners(int along_x, int along_y, int along_z);

/// A cube whose face at x = 0 is held by a multiplier for each dof.
SaddleSystem clamped_by_multipliers(int cells);

/// A clamped cube, and one beyond it that only multipliers tie to it: node to node, or weighted as in a mortar method.
SaddleSystem tied_cubes(int cells, bool mortar = false);

/// The solid under the loads that bend it into a parabola, with multipliers that vary smoothly.
SaddleSystem bent(SaddleSystem solid);

/// Two sheets of `edge` x `edge` points, grounded at their far edges. Multipliers make them jump by 1 where they meet.
SaddleSystem sheets_with_a_jump(int edge);

/// Stokes flow by Taylor-Hood squares. It enters at x = 0, and leaves freely at the other end, or if that is `closed`,
/// is stirred by a force. The pattern has full blocks of 2 x 2.
SaddleSystem channel(int across, int along, bool closed = false);

/// The cavity, with a multiplier that holds the sum of the pressures at 0.
SaddleSystem cavity_with_mean_pressure(int cells);

/// Fluxes through the faces of a square grid, and pressures in its cells, between two wells. The permeability varies
/// smoothly over six decades, and the sides at both ends of x are open.
SaddleSystem wells(int cells);

/// Poroelasticity in a time step: a channel of an elastic skeleton, whose pressures are stored and seep a little.
SaddleSystem consolidation(int across, int along, double permeability);

/// The factors of each block of rows, and the units in which each block of unknowns is counted.
struct BlockUnits {
  double free_rows = 1, constraints = 1, free_unknowns = 1, multipliers = 1;
};
SaddleSystem in_block_units(SaddleSystem system, const BlockUnits& units);

/// A system, and the iterations that SaddlePoint may take on it with default options and its rigid-body modes.
struct SaddleCase {
  const char* name;
  SaddleSystem (*make)();
  int gmres, minres;

  friend std::ostream& operator<<(std::ostream& out, const SaddleCase& each) { return out << each.name; }
};
std::vector<SaddleCase> saddle_cases();

}  // namespace test

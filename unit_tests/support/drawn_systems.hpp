// Small systems drawn from a seed, in units from 1e-12 to 1e12, with their answers by a direct solve. No Kokkos here.
#pragma once

#include <string>

#include "support/model.hpp"

namespace test {

/// The 5-point matrix of a square that nothing holds.
Model neumann(int edge);

/// Adds a spring of that stiffness, which holds the dof at `value`.
void hold_by_penalty(Model& A, Numbers& b, int dof, double value, double penalty);

/// By Gaussian elimination in long double, for a real and regular A whose rows may differ in size.
Numbers solved_directly(const Model& A, const Numbers& b);

/// |found - expected| / |expected| on the elements from `first` to before `end`, or to the last.
double relative_error(const Numbers& found, const Numbers& expected, int first = 0, int end = -1);

enum class SystemKind {
  two_fields,   // definite, and coupled strongly, weakly or not at all
  convection,   // the same, but unsymmetric
  penalty,      // a sheet whose edges a penalty holds
  multipliers,  // the same with multipliers
};

struct DrawnSystem {
  Model A;
  Numbers b, guess;
  bool is_symmetric = true;
  std::string description;

  /// The largest relative error of any block of unknowns, in the units in which the system was built.
  double error_of(const Numbers& x) const;

  Numbers answer;                  // in those units
  std::vector<double> units = {};  // x times these is in them
  std::vector<int> block_ends = {};
};

DrawnSystem draw_system(SystemKind kind, unsigned seed);

}  // namespace test

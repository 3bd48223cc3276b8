// A PROBLEM of the command line, checked as far as is quick.
#pragma once

#include <array>
#include <string>

#include "options.hpp"

namespace bench {

struct Problem {
  std::string name;
  std::string family;     // empty for a file
  int size = 0;           // N, or a mesh's refinements
  std::string mesh = {};  // its file, or box:N; empty for other problems
  int order = 1;          // of a mesh's elements
  int block = 1;          // unknowns a node
  bool complex = false, square = true;
  std::string values = "its own";
  double entries = 0;  // about; only of a generated problem without a mesh

  bool is_shell() const { return family.ends_with("roof"); }

  /// Of a generated problem without a mesh: the points along each axis, and all of them.
  std::array<int, 3> grid() const {
    return {size, family == "power-law" ? 1 : size,
            family == "power-law" || family == "laplace2d" || is_shell() ? 1 : size};
  }
  int nodes() const { return grid()[0] * grid()[1] * grid()[2]; }
  /// Whether its nodes have only neighbours nearby on that grid.
  bool is_grid() const { return family != "power-law" && family != "cloud-shuffled"; }
};

/// Throws nonzero::Error for a problem that cannot be made.
Problem parse_problem(const std::string& name, Values values);

/// Throws nonzero::Error if a matrix of about that size, shared among `ranks`, is too large.
void require_room(const std::string& problem, double rows, double entries, int ranks);

}  // namespace bench

// The matrices that the benchmark runs on.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>
#include <string>

#include "options.hpp"

namespace bench {

using Host = Kokkos::DefaultHostExecutionSpace;

template <class Scalar>
using HostMatrix = nonzero::CrsMatrix<Scalar, Host>;

/// A PROBLEM of the command line, checked as far as is quick.
struct Problem {
  std::string name;
  std::string family;  // empty for a file
  int size = 0;        // N, or a mesh's refinements
  std::string mesh = {};
  int block = 1;  // unknowns a node
  bool complex = false;
  std::string values = "its own";
};

/// Throws nonzero::Error for a problem that cannot be made.
Problem parse_problem(const std::string& name, Values values);

/// This rank's rows; of a mesh, all.
HostMatrix<double> generate(const Problem& problem, Values values);

/// Of this rank's nodes, node by axis.
Kokkos::View<double**, Host> lattice_coordinates(const Problem& problem);

/// P1 elements, fixed on the boundary.
HostMatrix<double> poisson_on_mesh(const std::string& source, int refinements);

}  // namespace bench

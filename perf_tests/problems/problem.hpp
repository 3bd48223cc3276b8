// The matrices that the benchmark runs on.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>
#include <string>

#include "problems/description.hpp"

namespace bench {

using Host = Kokkos::DefaultHostExecutionSpace;

template <class Scalar>
using HostMatrix = nonzero::CrsMatrix<Scalar, Host>;

/// This rank's rows; of a mesh, all.
HostMatrix<double> generate(const Problem& problem, Values values);

/// Of this rank's nodes, node by axis.
Kokkos::View<double**, Host> lattice_coordinates(const Problem& problem);

/// P1 elements, fixed on the boundary.
HostMatrix<double> poisson_on_mesh(const std::string& source, int refinements);

}  // namespace bench

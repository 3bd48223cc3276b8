// The matrices that the benchmark runs on.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>
#include <optional>

#include "problems/description.hpp"
#include "problems/rows.hpp"

namespace bench {

using Host = Kokkos::DefaultHostExecutionSpace;

template <class Scalar>
using HostMatrix = nonzero::CrsMatrix<Scalar, Host>;

/// What a solve can use of a problem besides its matrix, for this rank's rows. Each is empty where there is none.
struct Body {
  Table load;
  Table coordinates;           // of an elastic body, node by axis
  bool has_rotations = false;  // among a node's dofs
  bool wants_mass = false;
  HostMatrix<double> mass;  // of a shell, or of a mesh problem with a density of 1
};

/// The rows of a `share`, or all; a mesh problem has only all. Only physical values have a `body`.
HostMatrix<double> generate(const Problem& problem, Values values, Body* body = nullptr,
                            const std::optional<Share>& share = {});

}  // namespace bench

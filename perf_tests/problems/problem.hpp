// The matrices that the benchmark runs on.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>
#include <vector>

#include "problems/description.hpp"

namespace bench {

using Host = Kokkos::DefaultHostExecutionSpace;

template <class Scalar>
using HostMatrix = nonzero::CrsMatrix<Scalar, Host>;

/// What a solve can use of a problem besides its matrix, for this rank's rows. Each is empty where there is none.
struct Body {
  std::vector<double> load;         // the right-hand side
  std::vector<double> coordinates;  // of an elastic body: three for each node
};

/// This rank's rows. Only physical values have a `body`.
HostMatrix<double> generate(const Problem& problem, Values values, Body* body = nullptr);

}  // namespace bench

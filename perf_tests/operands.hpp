// A problem in the device's memory, with two vectors, as our kernels and the peers take it.
#pragma once

#include <nonzero/multiply/detail/entries_map.hpp>

#include "kernel.hpp"
#include "problems/problem.hpp"
#include "report/results.hpp"

namespace bench {

using Exec = Kokkos::DefaultExecutionSpace;

/// The matrix in one of our formats.
template <class Scalar>
struct Stored {
  nonzero::Operator<Scalar> A;
  Kernel kernel;                                                  // its product on the Operands' vectors
  std::function<nonzero::detail::Source<Scalar, Exec>()> source;  // for a preconditioner
};

template <class Scalar>
struct Operands {
  Operands(const Problem& problem, const Options& options);

  /// Makes the kernel of that name, which is no peer's. Throws Unsuited if the format refuses the matrix.
  Stored<Scalar> store(std::string_view kernel) const;

  const Options& options;
  HostMatrix<Scalar> host;  // this rank's rows, as are A's
  Body body;                // for solve

  nonzero::CrsMatrix<Scalar> A;
  Kokkos::View<Scalar*> x, y;
  RawProduct raw;
  ProblemResults results;  // with none yet
};

template <class Scalar>
Stored<Scalar> distribute(const Operands<Scalar>& operands, std::string_view kernel);

}  // namespace bench

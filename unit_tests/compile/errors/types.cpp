// Wrong template arguments. They stand apart because nvcc, after such an error, instantiates no function.
#include <nonzero/formats/crs_matrix.hpp>
#include <nonzero/solvers/solver.hpp>

using namespace nonzero;

// error: Scalar must be float, double, or Kokkos::complex of one of them
CrsMatrix<int> integer_values;

// error: indices must be integers of 32 or 64 bits
CrsMatrix<double, Kokkos::DefaultExecutionSpace, short> short_indices;

// error: this build leaves that scalar out; add it to NONZERO_SCALARS in CMake
Solver<long double> for_another_scalar;

struct OtherSpace : Kokkos::DefaultHostExecutionSpace {
  using execution_space = OtherSpace;
};

// error: this is compiled for Kokkos' default and default host execution spaces only; move the
Solver<double, OtherSpace> for_another_space;

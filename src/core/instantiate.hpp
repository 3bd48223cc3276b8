// Lists for the explicit instantiations in src/.
#pragma once

#include <nonzero/core/detail/compiled.hpp>

// X(execution space)
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL) || \
    defined(KOKKOS_ENABLE_OPENMPTARGET) || defined(KOKKOS_ENABLE_OPENACC)
#define NONZERO_FOR_SPACES(X) X(Kokkos::DefaultExecutionSpace) X(Kokkos::DefaultHostExecutionSpace)
#else
#define NONZERO_FOR_SPACES(X) X(Kokkos::DefaultExecutionSpace)
#endif

#define NONZERO_IF_0(...)
#define NONZERO_IF_1(...) __VA_ARGS__
#define NONZERO_IF_PASTED(flag, ...) NONZERO_IF_##flag(__VA_ARGS__)
#define NONZERO_IF(flag, ...) NONZERO_IF_PASTED(flag, __VA_ARGS__)

// X(scalar, Exec)
#define NONZERO_FOR_SCALARS(X, Exec)                                     \
  NONZERO_IF(NONZERO_HAS_FLOAT, X(float, Exec))                          \
  NONZERO_IF(NONZERO_HAS_DOUBLE, X(double, Exec))                        \
  NONZERO_IF(NONZERO_HAS_COMPLEX_FLOAT, X(Kokkos::complex<float>, Exec)) \
  NONZERO_IF(NONZERO_HAS_COMPLEX_DOUBLE, X(Kokkos::complex<double>, Exec))

// The file's own NONZERO_INSTANTIATE(scalar, execution space)
#define NONZERO_FOR_SCALARS_ON(Exec) NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, Exec)
#define NONZERO_FOR_SCALARS_AND_SPACES NONZERO_FOR_SPACES(NONZERO_FOR_SCALARS_ON)

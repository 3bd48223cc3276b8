// Which scalars and spaces the parts in src/ are compiled for.
#pragma once

#include <nonzero/core/config.hpp>
#include <nonzero/core/detail/scalar.hpp>

namespace nonzero::detail {

template <class T>
inline constexpr bool is_compiled = (NONZERO_HAS_FLOAT == 1 && std::is_same_v<T, float>) ||
                                    (NONZERO_HAS_DOUBLE == 1 && std::is_same_v<T, double>) ||
                                    (NONZERO_HAS_COMPLEX_FLOAT == 1 && std::is_same_v<T, Kokkos::complex<float>>) ||
                                    (NONZERO_HAS_COMPLEX_DOUBLE == 1 && std::is_same_v<T, Kokkos::complex<double>>);

template <class Scalar, class Exec>
constexpr bool require_compiled() {
  static_assert(is_compiled<Scalar>, "nonzero: this build leaves that scalar out; add it to NONZERO_SCALARS in CMake");
  static_assert(
      std::is_same_v<Exec, Kokkos::DefaultExecutionSpace> || std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>,
      "nonzero: this is compiled for Kokkos' default and default host execution spaces only; move the "
      "matrix to one of them with nonzero::copy_to");
  return true;
}

}  // namespace nonzero::detail

// Lists for explicit instantiations, and for their `extern` declarations.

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

// X(scalar, Exec) for the `wide_t` of each
#if NONZERO_HAS_FLOAT || NONZERO_HAS_DOUBLE
#define NONZERO_HAS_REAL 1
#else
#define NONZERO_HAS_REAL 0
#endif
#if NONZERO_HAS_COMPLEX_FLOAT || NONZERO_HAS_COMPLEX_DOUBLE
#define NONZERO_HAS_COMPLEX 1
#else
#define NONZERO_HAS_COMPLEX 0
#endif
#define NONZERO_FOR_WIDE_SCALARS(X, Exec)       \
  NONZERO_IF(NONZERO_HAS_REAL, X(double, Exec)) \
  NONZERO_IF(NONZERO_HAS_COMPLEX, X(Kokkos::complex<double>, Exec))

// The file's own NONZERO_INSTANTIATE(scalar, execution space)
#define NONZERO_FOR_SCALARS_ON(Exec) NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, Exec)
#define NONZERO_FOR_SCALARS_AND_SPACES NONZERO_FOR_SPACES(NONZERO_FOR_SCALARS_ON)
#define NONZERO_FOR_WIDE_SCALARS_ON(Exec) NONZERO_FOR_WIDE_SCALARS(NONZERO_INSTANTIATE, Exec)
#define NONZERO_FOR_WIDE_SCALARS_AND_SPACES NONZERO_FOR_SPACES(NONZERO_FOR_WIDE_SCALARS_ON)

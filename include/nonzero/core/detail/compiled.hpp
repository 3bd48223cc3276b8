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

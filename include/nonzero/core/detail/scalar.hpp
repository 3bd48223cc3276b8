// The four scalars, and arithmetic that is the same for the real and the complex ones.
#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace nonzero::detail {

template <class T>
struct RealPart {
  using type = T;
};
template <class T>
struct RealPart<Kokkos::complex<T>> {
  using type = T;
};
template <class T>
using real_t = typename RealPart<std::remove_const_t<T>>::type;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<std::remove_const_t<T>, real_t<T>>;

template <class T>
inline constexpr bool is_scalar = std::is_same_v<real_t<T>, float> || std::is_same_v<real_t<T>, double>;

template <class T>
inline constexpr bool is_index = std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

/// The narrowest scalar that holds every one of `T`.
template <class... T>
using widest_t = std::conditional_t<(is_complex<T> || ...), Kokkos::complex<std::common_type_t<real_t<T>...>>,
                                    std::common_type_t<real_t<T>...>>;

/// The scalar of the same kind in double precision.
template <class T>
using wide_t = widest_t<T, double>;

/// The same in single precision.
template <class T>
using narrow_t = std::conditional_t<is_complex<T>, Kokkos::complex<float>, float>;

template <class T>
inline constexpr double epsilon = sizeof(real_t<T>) == 4 ? 0x1p-23 : 0x1p-52;

/// A sum that is smaller than this share of its terms may be rounding errors only: about epsilon^(3/4).
template <class Scalar>
inline constexpr double noise_share = sizeof(real_t<Scalar>) == 4 ? 0x1p-17 : 0x1p-39;

/// `value` in the precision of `Wide`. A real stays real, which halves the work of a product with it.
template <class Wide, class T>
KOKKOS_FORCEINLINE_FUNCTION auto widen(const T& value) {
  return static_cast<widest_t<real_t<Wide>, T>>(value);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T conjugate(const T& value) {
  if constexpr (is_complex<T>) {
    return T(value.real(), -value.imag());
  } else {
    return value;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION real_t<T> real_part(const T& value) {
  if constexpr (is_complex<T>) {
    return value.real();
  } else {
    return value;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION real_t<T> imaginary_part([[maybe_unused]] const T& value) {
  if constexpr (is_complex<T>) {
    return value.imag();
  } else {
    return 0;
  }
}

/// |real| + |imaginary|, which serves to compare sizes and cannot overflow as squares can.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION real_t<T> magnitude(const T& value) {
  if constexpr (is_complex<T>) {
    return magnitude(value.real()) + magnitude(value.imag());
  } else if constexpr (std::is_same_v<T, float>) {
    return fabsf(value);
  } else {
    return static_cast<T>(fabs(static_cast<double>(value)));
  }
}

/// The real part of conjugate(a) b.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION double real_dot(const T& a, const T& b) {
  const double real = static_cast<double>(real_part(a)) * real_part(b);
  return is_complex<T> ? real + static_cast<double>(imaginary_part(a)) * imaginary_part(b) : real;
}

/// Of the absolute value.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION double squared(const T& value) {
  return real_dot(value, value);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const T& value) {
  return magnitude(real_part(value)) < HUGE_VAL && magnitude(imaginary_part(value)) < HUGE_VAL;
}

/// By its bits, so that it holds under any floating-point flags.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_minus_zero(Real value) {
  std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t> bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits == decltype(bits)(1) << (8 * sizeof bits - 1);
}

/// A real scalar drops `imaginary`.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T make_scalar(double real, [[maybe_unused]] double imaginary) {
  if constexpr (is_complex<T>) {
    return T(static_cast<real_t<T>>(real), static_cast<real_t<T>>(imaginary));
  } else {
    return static_cast<T>(real);
  }
}

/// Complex numbers are added part by part, which needs no lock on any backend.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_atomically(T& target, const T& value) {
  if constexpr (is_complex<T>) {
    Kokkos::atomic_add(&target.real(), value.real());
    Kokkos::atomic_add(&target.imag(), value.imag());
  } else {
    Kokkos::atomic_add(&target, value);
  }
}

}  // namespace nonzero::detail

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

/// Under an application's -ffast-math, keeps the optimizer from merging the steps before it with those after it.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T as_computed(T value) {
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
  const volatile T hidden = value;
  return hidden;
#else
  return value;
#endif
}

/// The tests below go by bits, since -ffast-math drops a comparison with NaN.
template <class Real>
struct Bits {
  using Word = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;
  static constexpr Word sign = Word(1) << (8 * sizeof(Word) - 1);
  static constexpr Word infinity = static_cast<Word>(sizeof(Real) == 8 ? 0x7ff0000000000000 : 0x7f800000);

  KOKKOS_FORCEINLINE_FUNCTION static Word of(const Real& value) {
    static_assert(sizeof(Real) == sizeof(Word) && std::is_floating_point_v<Real>);
    Word word = 0;
    memcpy(&word, &value, sizeof word);
    return as_computed(word);
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const T& value) {
  if constexpr (is_complex<T>) {
    return is_finite(value.real()) && is_finite(value.imag());
  } else {
    return (Bits<T>::of(value) & ~Bits<T>::sign) < Bits<T>::infinity;
  }
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_nan(const Real& value) {
  return (Bits<Real>::of(value) & ~Bits<Real>::sign) > Bits<Real>::infinity;
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION bool is_minus_zero(Real value) {
  return Bits<Real>::of(value) == Bits<Real>::sign;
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

// Numbers of 16 bits, in IEEE 754's format: 11 bits of precision from 2^-14 up. They are only stored, and always
// finite. It is free of Kokkos, so that the CPU kernels have it too.
#pragma once

#include <cstdint>
#include <nonzero/core/detail/finish.hpp>

namespace nonzero::detail {

enum class Half : std::uint16_t {};

/// From the bits of a half's size to those of a float's, and the least of the former that is no subnormal number.
inline constexpr std::uint32_t half_to_float_shift = 13, half_to_float_bias = (127 - 15) << 23,
                               least_normal_half = 0x400;

NONZERO_ALWAYS_INLINE float to_float(Half half) {
  const auto bits = static_cast<std::uint16_t>(half);
  float value = 0;
#ifdef __CUDA_ARCH__
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
#elif defined(__HIP_DEVICE_COMPILE__)
  value = __builtin_bit_cast(_Float16, bits);
#else
  const std::uint32_t size = bits & 0x7fffU, sign = (bits & 0x8000U) << 16;
  // A subnormal one is read with the least normal one added, since a CPU is slow with subnormal floats.
  const std::uint32_t added = size < least_normal_half ? least_normal_half : 0;
  const std::uint32_t sum = (((size + added) << half_to_float_shift) + half_to_float_bias) | sign;
  const std::uint32_t excess = added == 0 ? 0 : ((added << half_to_float_shift) + half_to_float_bias) | sign;
  float extra = 0;
  __builtin_memcpy(&value, &sum, sizeof value);
  __builtin_memcpy(&extra, &excess, sizeof extra);
  value -= extra;
#endif
  return value;
}

/// A stored value as arithmetic takes it.
template <class Value>
NONZERO_ALWAYS_INLINE Value as_number(Value value) {
  return value;
}
NONZERO_ALWAYS_INLINE float as_number(Half value) { return to_float(value); }

}  // namespace nonzero::detail

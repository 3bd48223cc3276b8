// Loads that tell the caches what to keep and what comes next.
#pragma once

#include <Kokkos_Macros.hpp>
#include <cstdint>
#include <type_traits>

namespace nonzero::detail {

/// For data that is read once, so that it does not push x out of a GPU's cache.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T* pointer) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_arithmetic_v<T>) {
    return __ldcs(pointer);
  } else {
    return *pointer;
  }
#else
  return *pointer;
#endif
}

/// For data that is read again, and that the kernel does not write.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_cached(const T* pointer) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_arithmetic_v<T>) {
    return __ldg(pointer);
  } else {
    return *pointer;
  }
#else
  return *pointer;
#endif
}

/// Asks a CPU for the cache line `bytes` past `pointer`, which need not exist.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* pointer, [[maybe_unused]] std::uintptr_t bytes) {
#if defined(__GNUC__) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic past the array would be undefined
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(pointer) + bytes));
#endif
}

/// A CPU's own prefetcher stops at each page. Asking this many entries ahead keeps the loads flowing.
inline constexpr std::uintptr_t prefetched_entries = 256;

}  // namespace nonzero::detail

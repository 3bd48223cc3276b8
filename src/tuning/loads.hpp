// Loads that tell a GPU's caches what to keep.
#pragma once

#include <Kokkos_Macros.hpp>

namespace nonzero::detail {

/// For data that is read once, so that it does not push x out of the cache.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T* pointer) {
#ifdef __CUDA_ARCH__
  return __ldcs(pointer);
#else
  return *pointer;
#endif
}

/// For data that is read again, and that the kernel does not write.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_shared(const T* pointer) {
#ifdef __CUDA_ARCH__
  return __ldg(pointer);
#else
  return *pointer;
#endif
}

}  // namespace nonzero::detail

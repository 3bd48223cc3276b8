// Everything that differs between devices. A new backend starts here.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <nonzero/core/detail/multiprocessor.hpp>
#include <nonzero/core/error.hpp>
#include <type_traits>

namespace nonzero::detail {

/// The NVIDIA card that Kokkos was built for, or 0.
inline constexpr int built_compute_capability =
#if defined(KOKKOS_ARCH_VOLTA70)
    70;
#elif defined(KOKKOS_ARCH_AMPERE80)
    80;
#elif defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL120)
    86;
#elif defined(KOKKOS_ARCH_HOPPER90) || defined(KOKKOS_ARCH_BLACKWELL100)
    90;
#else
    0;
#endif

/// A GPU's threads run in step in groups of this many, and neighbours in a group should read neighbouring values.
/// No result may depend on it: a backend can give a kernel fewer vector lanes than it asked for.
#ifdef KOKKOS_ENABLE_HIP
inline constexpr int gpu_lanes = 64;
#else
inline constexpr int gpu_lanes = 32;
#endif

template <class Exec>
struct DeviceTraits {
  static constexpr bool is_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
  static constexpr int lanes = is_host ? 1 : gpu_lanes;

  /// What launch bounds are derived from.
  static constexpr Multiprocessor built_for = multiprocessor_of(built_compute_capability);

  /// The card in use, which may be a later and smaller one. Tests change it.
  static Multiprocessor& in_use() {
    static Multiprocessor limits = [] {
#ifdef KOKKOS_ENABLE_CUDA
      if constexpr (std::is_same_v<Exec, Kokkos::Cuda>) {
        const cudaDeviceProp card = Exec().cuda_device_prop();
        return Multiprocessor{card.maxThreadsPerMultiProcessor, card.maxBlocksPerMultiProcessor,
                              card.sharedMemPerMultiprocessor};
      }
#endif
      return built_for;
    }();
    return limits;
  }

  /// Whether this thread is inside the application's OpenMP region, or is not the one that started Kokkos, under a
  /// Kokkos that then runs only `parallel_for` over a range.
  static bool runs_only_ranges() {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 40200
    if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) return Exec::in_parallel();
#endif
    return false;
  }

  /// The threads that work is cut for. Inside an OpenMP region Kokkos gives that region's, which a plan would keep.
  static std::int64_t threads(const Exec& exec) {
#ifdef KOKKOS_ENABLE_OPENMP
    if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) {
      if (omp_get_level() > 0 || runs_only_ranges()) return omp_get_max_threads();
    }
#endif
    return exec.concurrency();
  }

  /// False if the runtime knows that kernels cannot read `pointer`.
  static bool can_read([[maybe_unused]] const void* pointer) {
#ifdef KOKKOS_ENABLE_CUDA
    cudaPointerAttributes attributes{};
    if (cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess)
      return is_host ? attributes.type != cudaMemoryTypeDevice : attributes.devicePointer != nullptr;
    cudaGetLastError();  // the runtime cannot tell, which is no error of the caller's
#endif
    return true;
  }
};

template <class Exec>
inline constexpr bool on_host = DeviceTraits<Exec>::is_host;

/// The GPU that an instance runs on, as something that can be compared.
template <class Exec>
auto gpu_of([[maybe_unused]] const Exec& exec) {
  if constexpr (requires { exec.cuda_device(); }) {
    return exec.cuda_device();
  } else if constexpr (requires { exec.hip_device(); }) {
    return exec.hip_device();
  } else if constexpr (requires { exec.sycl_queue(); }) {
    return exec.sycl_queue().get_device();
  } else {
    return nullptr;
  }
}

/// The library's arrays lie on the GPU of the default instance, so no work may start on another.
template <class Exec>
void require_default_gpu([[maybe_unused]] const Exec& exec) {
  if constexpr (!std::is_null_pointer_v<decltype(gpu_of(exec))>) {
    static const auto default_gpu = gpu_of(Exec());
    if (gpu_of(exec) != default_gpu) {
      throw Error(
          "nonzero: the execution space instance is on another GPU than the one that Kokkos was initialized with, "
          "where Nonzero keeps its arrays. Run one process for each GPU");
    }
  }
}

/// Before a loop of constant length over arrays that a GPU's thread has to keep in its registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define NONZERO_UNROLL _Pragma("unroll")
#else
#define NONZERO_UNROLL
#endif

KOKKOS_FORCEINLINE_FUNCTION int count_bits(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

/// The lanes that share work through `from_lane`: those of a GPU whose lanes can trade values, and else 1.
template <class Exec>
inline constexpr int trading_lanes =
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
    DeviceTraits<Exec>::lanes;
#else
    1;
#endif

/// The `value` of the lane whose number differs from this one's in the bits of `distance`. Every lane that has not left
/// the kernel must call it.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real from_lane(Real value, [[maybe_unused]] int distance) {
#if defined(__CUDA_ARCH__)
  return __shfl_xor_sync(0xffffffff, value, distance);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __shfl_xor(value, distance);
#else
  return value;
#endif
}

/// The `count` neighbouring lanes that this one is among wait for each other, and then see each other's stores.
/// `thread` is this one's number in a range.
KOKKOS_FORCEINLINE_FUNCTION void meet_lanes([[maybe_unused]] std::int64_t thread, [[maybe_unused]] int count) {
#if defined(__CUDA_ARCH__)
  __syncwarp(0xffffffff >> (32 - count) << (thread & 31 & ~(count - 1)));
#elif defined(__HIP_DEVICE_COMPILE__)
  __threadfence_block();
#endif
}

// The hints to the caches are free functions, because the compiler's pass chooses them, and not a space.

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

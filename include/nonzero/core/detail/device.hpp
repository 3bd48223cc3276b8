// What differs between devices in their kernels; gpu_runtime.hpp has the rest. A new backend starts here.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <nonzero/core/config.hpp>
#include <nonzero/core/detail/gpu_runtime.hpp>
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

// A GPU's threads run in step in groups of `gpu_lanes`, and neighbours in a group should read neighbouring values.
// No result may depend on it: a backend can give a kernel fewer vector lanes than it asked for.
// `built_multiprocessor` is what launch bounds are derived from, and `resident_bound` their second number.
#if defined(KOKKOS_ENABLE_HIP)
inline constexpr int gpu_lanes = Kokkos::Impl::HIPTraits::WarpSize;  // 64 on CDNA cards, and 32 on RDNA
inline constexpr Multiprocessor built_multiprocessor = amd_compute_unit;
constexpr int resident_bound(int teams, int threads) { return waves_for(teams, threads, gpu_lanes); }
#elif defined(KOKKOS_ENABLE_SYCL)
inline constexpr int gpu_lanes = NONZERO_SYCL_LANES;
inline constexpr Multiprocessor built_multiprocessor{1024, 1, std::size_t{64} * 1024};
constexpr int resident_bound(int /*teams*/, int /*threads*/) { return 0; }
#else
inline constexpr int gpu_lanes = 32;
inline constexpr Multiprocessor built_multiprocessor = multiprocessor_of(built_compute_capability);
constexpr int resident_bound(int teams, int /*threads*/) { return teams; }
#endif

template <class Exec>
struct DeviceTraits {
  static constexpr bool is_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
  static constexpr int lanes = is_host ? 1 : gpu_lanes;

  /// The card in use, which may be a later and smaller one. Tests change it.
  static Multiprocessor& in_use() {
    static Multiprocessor limits = is_host ? built_multiprocessor : describe_gpu().multiprocessor;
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
  static bool can_read(const void* pointer) { return is_host ? reach_of(pointer).host : reach_of(pointer).gpu; }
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

/// An instance on a C program's cudaStream_t or hipStream_t.
#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr bool has_streams = true;
inline Kokkos::Cuda instance_on(void* stream) { return Kokkos::Cuda(static_cast<cudaStream_t>(stream)); }
#elif defined(KOKKOS_ENABLE_HIP)
inline constexpr bool has_streams = true;
inline Kokkos::HIP instance_on(void* stream) { return Kokkos::HIP(static_cast<hipStream_t>(stream)); }
#else
inline constexpr bool has_streams = false;
inline Kokkos::DefaultExecutionSpace instance_on(void* /*stream*/) { return {}; }
#endif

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

/// Lives around each launch or copy. Inside the application's OpenMP region, Kokkos 5 aborts unless it may start one of
/// its own there, and inside two regions it always does.
template <class Exec>
class Launching {
 public:
  Launching() {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 50000
    if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) {
      if (omp_get_level() > 1) throw Error("nonzero: Kokkos 5 cannot run inside two OpenMP regions");
      if (omp_get_level() == 1 && omp_get_max_active_levels() < 2) levels_ = omp_get_max_active_levels();
      if (levels_ >= 0) omp_set_max_active_levels(2);
    }
#endif
  }
  explicit Launching(const Exec& exec) : Launching() { require_default_gpu(exec); }
  ~Launching() {
#ifdef KOKKOS_ENABLE_OPENMP
    if (levels_ >= 0) omp_set_max_active_levels(levels_);
#endif
  }
  Launching(const Launching&) = delete;
  Launching& operator=(const Launching&) = delete;

 private:
  [[maybe_unused]] int levels_ = -1;  // to go back to
};

/// Before a loop of constant length over arrays that a GPU's thread has to keep in its registers.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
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

/// The fewest lanes, other than one, that may share a row. SYCL lets lanes trade values only where their whole
/// sub-group does.
#ifdef KOKKOS_ENABLE_SYCL
inline constexpr int fewest_trading_lanes = gpu_lanes;
#else
inline constexpr int fewest_trading_lanes = 2;
#endif

/// The `value` of the lane whose number differs from this one's in the bits of `distance`. Every lane that has not left
/// the kernel must call it.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real from_lane(Real value, [[maybe_unused]] int distance) {
#if defined(__CUDA_ARCH__)
  return __shfl_xor_sync(0xffffffff, value, distance);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __shfl_xor(value, distance);
#elif defined(__SYCL_DEVICE_ONLY__)
  return sycl::permute_group_by_xor(sycl::ext::oneapi::this_work_item::get_sub_group(), value, distance);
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
#elif defined(__SYCL_DEVICE_ONLY__)
  if (count > 1) sycl::group_barrier(sycl::ext::oneapi::this_work_item::get_sub_group());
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

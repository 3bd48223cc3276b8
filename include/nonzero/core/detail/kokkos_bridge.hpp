// Everything that differs between Kokkos 3.4, 4 and 5.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace nonzero::detail {

/// An enum in Kokkos 3, an integral constant later.
template <class View>
inline constexpr int rank_of = static_cast<int>(View::rank);

/// Host memory that the device can reach.
#if defined(KOKKOS_ENABLE_CUDA)
using PinnedMemory = Kokkos::CudaHostPinnedSpace;
#elif KOKKOS_VERSION >= 40000
using PinnedMemory = Kokkos::SharedHostPinnedSpace;
#else
using PinnedMemory = Kokkos::HostSpace;
#endif
using PinnedDevice = Kokkos::Device<Kokkos::DefaultHostExecutionSpace, PinnedMemory>;

/// Whether device memory comes from a stream-ordered pool, as by default in Kokkos 4.2 to 4.4.
#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC) || defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC)
inline constexpr bool device_memory_is_pooled = true;
#else
inline constexpr bool device_memory_is_pooled = false;
#endif

enum class Warnings { shown, hidden };

/// A device of -1 and 0 threads leave the choice to Kokkos.
inline void start_kokkos(int device, int threads, Warnings warnings = Warnings::shown) {
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  if (device >= 0) settings.set_device_id(device);
  if (threads > 0) settings.set_num_threads(threads);
  if (warnings == Warnings::hidden) settings.set_disable_warnings(true);
#else
  const Kokkos::InitArguments settings(threads > 0 ? threads : -1, -1, device, warnings == Warnings::hidden);
#endif
  Kokkos::initialize(settings);
}

/// Before 3.7, Kokkos cannot tell.
inline bool kokkos_has_ended() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

/// Tells live instances of one execution space apart without keeping them, and so their streams, alive.
template <class Exec>
std::uintptr_t instance_key([[maybe_unused]] const Exec& exec) {
  if constexpr (requires { exec.impl_internal_space_instance(); }) {
    return reinterpret_cast<std::uintptr_t>(exec.impl_internal_space_instance());
  } else {
    return 0;  // the host spaces of Kokkos 3 have one instance
  }
}

}  // namespace nonzero::detail

// Kokkos Kernels' handle. Most of its functions run on the default instance, so their callers fence around them.
#pragma once

#include <KokkosKernels_Handle.hpp>

// It may be a release behind its Kokkos. Before 4.0 it does not always tell its version, and has that of Kokkos.
#ifdef KOKKOSKERNELS_VERSION
#define NONZERO_KOKKOS_KERNELS_VERSION KOKKOSKERNELS_VERSION
#else
#define NONZERO_KOKKOS_KERNELS_VERSION KOKKOS_VERSION
#endif

namespace nonzero::detail {

template <class Scalar, class Exec, class Offset = int>
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<Offset, int, Scalar, Exec, typename Exec::memory_space,
                                                                typename Exec::memory_space>;

}  // namespace nonzero::detail

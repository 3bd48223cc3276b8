// Kokkos Kernels' handle. Most of its functions run on the default instance, so their callers fence around them.
#pragma once

#include <KokkosKernels_Handle.hpp>

namespace nonzero::detail {

template <class Scalar, class Exec, class Offset = int>
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<Offset, int, Scalar, Exec, typename Exec::memory_space,
                                                                typename Exec::memory_space>;

}  // namespace nonzero::detail

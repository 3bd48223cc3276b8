#include "graph/kokkos_kernels/kokkos_kernels.hpp"

namespace nonzero::detail {
namespace {

[[noreturn]] void refuse(const char* function = "Preconditioner") {
  fail(function, "it needs Kokkos Kernels, and this Nonzero was built without. Install Kokkos Kernels beside Kokkos, ",
       "or set KokkosKernels_ROOT, and build Nonzero again");
}

}  // namespace

void require_kokkos_kernels(const char* function) { refuse(function); }

template <class Exec>
Array<int, Exec> colour_nodes(const Exec&, const Graph<Exec>&) {
  refuse();
}

NONZERO_FOR_SPACES(NONZERO_INSTANTIATE_GRAPHS)

}  // namespace nonzero::detail

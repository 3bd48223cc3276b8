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

template <class Exec>
Array<int, Exec> distant_nodes(const Exec&, const Graph<Exec>&) {
  refuse();
}

template <class Exec>
Graph<Exec> product_pattern(const Exec&, const Graph<Exec>&, const Graph<Exec>&, bool) {
  refuse();
}

NONZERO_FOR_SPACES(NONZERO_INSTANTIATE_GRAPHS)
NONZERO_FOR_SPACES(NONZERO_INSTANTIATE_PRODUCT)

}  // namespace nonzero::detail

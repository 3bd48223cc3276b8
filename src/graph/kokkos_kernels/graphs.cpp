// Kokkos Kernels runs on the default instance, so there are fences around it.
#include <KokkosGraph_Distance1Color.hpp>
#include <KokkosKernels_Handle.hpp>

#include "graph/kokkos_kernels/kokkos_kernels.hpp"

namespace nonzero::detail {

void require_kokkos_kernels(const char* function) {
  if (DeviceTraits<Kokkos::DefaultHostExecutionSpace>::runs_only_ranges())
    refuse_thread(join("the set-up of ", function).c_str());
}

template <class Exec>
Array<int, Exec> colour_nodes(const Exec& exec, const Graph<Exec>& graph) {
  const auto result = filled<int, Exec>(exec, "Nonzero::colours", graph.rows);
  wait_for(exec);
  if (graph.edges() == 0) return result;
  const Launching scope(exec);
  using Memory = typename Exec::memory_space;
  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Exec, Memory, Memory> handle;
  handle.create_graph_coloring_handle(KokkosGraph::COLORING_VBBIT);
  try {
    KokkosGraph::Experimental::graph_color(&handle, graph.rows, graph.rows, graph.offsets, graph.columns);
  } catch (const std::runtime_error& cause) {  // Kokkos has no type of its own for a failed allocation
    throw Failure(Cause::memory, join("nonzero: out of memory for the colours of a graph: ", cause.what()));
  }
  wait_for(Exec());
  const auto* const from_one = handle.get_graph_coloring_handle()->get_vertex_colors().data();
  for_each(
      "Nonzero::colours", exec, graph.rows, NONZERO_LAMBDA(Index i) { result(i) = static_cast<int>(from_one[i]) - 1; });
  wait_for(exec);
  return result;
}

NONZERO_FOR_SPACES(NONZERO_INSTANTIATE_GRAPHS)

}  // namespace nonzero::detail

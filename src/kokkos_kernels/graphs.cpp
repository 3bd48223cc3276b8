#include <KokkosGraph_Distance1Color.hpp>

#include "core/instantiate.hpp"
#include "kokkos_kernels/handle.hpp"
#include "kokkos_kernels/kokkos_kernels.hpp"

namespace nonzero::detail {

// Its functions move out of Experimental between versions 3 and 4.
using namespace KokkosGraph;
using namespace KokkosGraph::Experimental;

void require_kokkos_kernels(const char* /*function*/) {}

template <class Exec>
Array<int, Exec> colour_nodes(const Exec& exec, const Graph<Exec>& graph) {
  const auto result = filled<int, Exec>(exec, "Nonzero::colours", graph.rows);
  exec.fence();
  if (graph.edges() == 0) return result;
  Handle<double, Exec> handle;
  handle.create_graph_coloring_handle(COLORING_VBBIT);
  graph_color(&handle, graph.rows, graph.rows, graph.offsets, graph.columns);
  Exec().fence();
  const auto* const from_one = handle.get_graph_coloring_handle()->get_vertex_colors().data();
  for_each(
      "Nonzero::colours", exec, graph.rows, NONZERO_LAMBDA(Index i) { result(i) = static_cast<int>(from_one[i]) - 1; });
  exec.fence();
  return result;
}

NONZERO_FOR_SPACES(NONZERO_INSTANTIATE_GRAPHS)

}  // namespace nonzero::detail

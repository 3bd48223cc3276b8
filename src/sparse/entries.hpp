// Looking up, adding and multiplying the entries of matrices whose blocks are 1 x 1.
#pragma once

#include "sparse/distinct.hpp"

namespace nonzero::detail {

/// A matrix's entries by their row and the global number of their column, for kernels.
template <class Wide>
struct EntryLookup {
  template <class Exec>
  EntryLookup(const NodeGraph<Exec>& graph, const Wide* entries)
      : g(graph.view()), numbers(graph.columns.numbers()), values(entries) {}

  /// 0 where it has none.
  KOKKOS_FUNCTION Wide operator()(Index row, Index column) const {
    const int e = g.find(row, numbers.local(column));
    return e >= 0 && numbers.global(g.columns[e]) == column ? values[e] : Wide(0);
  }

  GraphView g;
  NodeNumbers numbers;
  const Wide* values;
};

/// The values of A + B, on a graph that has the entries of both.
template <class Wide, class Exec>
Buffer<Wide> sum_values(Context<Exec>& context, const NodeGraph<Exec>& graph, const EntryLookup<Wide>& A,
                        const EntryLookup<Wide>& B) {
  const auto sums = context.template take<Wide>(graph.edges());
  Wide* const sum = sums.data();
  const NodeNumbers numbers = graph.columns.numbers();
  const int* const columns = graph.indices.data();
  for_each_entry(
      "Nonzero::sparse::sum", context.exec, graph.offsets.view(context.exec), graph.edges(),
      NONZERO_LAMBDA(Index i, Index e) {
        const Index j = numbers.global(columns[e]);
        sum[e] = A(i, j) + B(i, j);
      });
  return sums;
}

/// Fetches the ghosts of `owned`, `width` elements each. Unlike NodeSet::update it asks no rank whether it has failed,
/// so it serves while a preconditioner is applied.
template <class T, class Exec>
void fetch_ghosts(const Exec& exec, const NodeSet<Exec>& nodes, const T* owned, T* ghosts, Index width = 1) {
  if (!nodes.halo) return;
  nodes.halo->begin_update(exec, Columns<const T>{owned, nodes.own.count, width, width, 1});
  nodes.halo->end_update(exec, Columns<T>{ghosts, nodes.size() - nodes.own.count, width, width, 1});
}

/// Calls `store(i, (A x)(i))` for each row. `x` has its ghosts.
template <class Wide, class T, class Exec, class Store>
void for_each_product(const Exec& exec, const NodeGraph<Exec>& graph, const Wide* values, const T* x,
                      const Store& store) {
  const GraphView g = graph.view();
  for_each_row(
      "Nonzero::sparse::multiply", exec, graph, 1, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        Wide sum = 0;
        for (int e = g.offsets[i] + lanes.own(); e < g.offsets[i + 1]; e += lanes.count())
          sum += values[e] * Wide(x[g.columns[e]]);
        sum = lanes.sum(sum);
        if (lanes.own() == 0) store(i, sum);
      });
}

}  // namespace nonzero::detail

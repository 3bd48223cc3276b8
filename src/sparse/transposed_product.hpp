// The product with the transpose of a matrix of blocks, from its own rows. It needs no plan and no copy, but with
// several threads its sums have no fixed order.
#pragma once

#include "core/scatter.hpp"
#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// Adds the ghosts of `nodes`, `width` elements each, to their owners' elements.
template <class T, class Exec>
void add_to_owners(const Exec& exec, const NodeSet<Exec>& nodes, const T* ghosts, T* owned, Index width = 1) {
  if (!nodes.halo || !nodes.halo->has_neighbours()) return;
  nodes.halo->begin_add(exec, side_by_side(ghosts, std::ssize(nodes.ghosts()), width));
  nodes.halo->end_add(exec, side_by_side(owned, nodes.own.count, width));
}

/// y += op(A) x, where `op` is a transpose. The graph is connected, and `ghosts` is room for those of its columns.
template <class Exec, class Value, class X, class Y>
void add_transposed_product(const Exec& exec, const NodeGraph<Exec>& graph, const Blocks<Value>& A, Op op, const X* x,
                            Y* y, Y* ghosts) {
  using Sum = widest_t<std::remove_const_t<Value>, X, Y>;
  const Index owned = graph.columns.own.count;
  const Scatter scatter(exec);
  fill(exec, ghosts, std::ssize(graph.columns.ghosts()) * A.width, Y(0));
  for_each_entry(
      "Nonzero::sparse::multiply_transposed", exec, graph.offsets.view(exec), graph.edges(),
      NONZERO_LAMBDA(Index i, Index e) {
        const Index node = A.g.columns[e], place = (e - A.g.offsets[i]) * A.width;
        Y* const to = node < owned ? y + node * A.width : ghosts + (node - owned) * A.width;
        for (int c = 0; c < A.width; ++c) {
          Sum sum = 0;
          for (int r = 0; r < A.height; ++r) {
            const Sum value = A.row(i, r)[place + c];
            sum += (op == Op::conjugate_transpose ? conjugate(value) : value) * Sum(x[i * A.height + r]);
          }
          scatter.add(to[c], Y(sum));
        }
      });
  add_to_owners(exec, graph.columns, ghosts, y, A.width);
}

}  // namespace nonzero::detail

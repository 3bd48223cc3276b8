// From a matrix whose blocks are 1 x 1 back to the forms that the rest of the library takes.
#pragma once

#include <nonzero/formats/detail/algebra.hpp>

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

template <class Scalar, class Exec>
GlobalRows<Scalar, Exec> as_global_rows(const Exec& exec, const NodeMatrix<wide_t<Scalar>, Exec>& A) {
  const NodeGraph<Exec>& graph = A.graph;
  const auto columns = allocate<Index, Exec>("Nonzero::columns", graph.edges());
  const NodeNumbers numbers = graph.columns.numbers();
  const int* const local = graph.indices.data();
  for_each(
      "Nonzero::sparse::export", exec, graph.edges(),
      NONZERO_LAMBDA(Index e) { columns(e) = numbers.global(local[e]); });
  return {{unchecked, graph.rows.count, graph.columns.own.total(),
           converted<Index, Exec>(exec, "Nonzero::offsets", graph.offsets.view(exec)), columns,
           converted<Scalar, Exec>(exec, "Nonzero::values", A.values.view(exec))},
          graph.columns.own.count};
}

/// The entries whose columns are from `first` to below `end`, counted from `first`.
template <class Scalar, class Offset, class Exec>
CrsMatrix<Scalar, Exec, int, Offset> columns_between(const Exec& exec, const GraphView& g, const wide_t<Scalar>* values,
                                                     int first, int end) {
  const auto first_at_least = NONZERO_LAMBDA(Index i, int column) {
    return bisect(g.offsets[i], g.offsets[i + 1], [&](Index e) { return g.columns[e] >= column; });
  };
  const auto offsets = allocate<Offset, Exec>("Nonzero::offsets", Index(g.rows) + 1);
  for_each(
      "Nonzero::sparse::export", exec, g.rows,
      NONZERO_LAMBDA(Index i) { offsets(i) = static_cast<Offset>(first_at_least(i, end) - first_at_least(i, first)); });
  const auto columns = allocate<int, Exec>("Nonzero::columns", counts_to_offsets(exec, offsets));
  const auto kept = allocate<Scalar, Exec>("Nonzero::values", length(columns));
  for_each_entry(
      "Nonzero::sparse::export", exec, offsets, length(columns), NONZERO_LAMBDA(Index i, Index e) {
        const Index source = (first == 0 ? g.offsets[i] : first_at_least(i, first)) + e - offsets(i);
        columns(e) = g.columns[source] - first;
        kept(e) = Scalar(values[source]);
      });
  return {unchecked, g.rows, end - first, offsets, columns, kept};
}

/// A is connected.
template <class Scalar, class Exec>
SplitMatrix<Scalar, Exec> as_split(const Exec& exec, const NodeMatrix<wide_t<Scalar>, Exec>& A) {
  const GraphView g = A.graph.view();
  const int owned = A.graph.columns.own.count;
  SplitMatrix<Scalar, Exec> split{.local = columns_between<Scalar, Index>(exec, g, A.values.data(), 0, owned),
                                  .exchange = A.graph.columns.halo,
                                  .first_row = A.graph.rows.first};
  if (g.cols == owned) return split;
  split.ghost = columns_between<Scalar, int>(exec, g, A.values.data(), owned, g.cols);
  const auto every_row = filled<int, Exec>(exec, "Nonzero::ghost_rows", g.rows, 1);
  counts_to_offsets(exec, every_row);
  split.ghost_rows = every_row;
  return split;
}

}  // namespace nonzero::detail

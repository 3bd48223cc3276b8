// The pattern of a sum, of a product, or of a graph whose nodes are merged: for each row, the distinct columns among
// those that a source names.
//
// A source has `items(row)`, and `visit(row, item, add)`, which calls `add(column)` any number of times.
#pragma once

#include "sparse/distinct_on_cpu.hpp"
#include "sparse/distinct_on_gpu.hpp"

namespace nonzero::detail {

/// The rows have about `items` in all, and most have no more than `expected` columns.
template <class Exec, class Source>
NodeGraph<Exec> graph_of_distinct(Context<Exec>& context, const Ownership& rows, const NodeSet<Exec>& columns,
                                  const Source& source, Index items, Index expected,
                                  [[maybe_unused]] Order order = Order::ascending) {
  expected = smaller<Index>(expected, columns.size());
  SortedRows found;
  if constexpr (on_host<Exec>) {
    found = distinct_by_marks(context, rows.count, columns.size(), source, expected, order);
  } else {
    found = distinct_on_gpu(context, rows.count, source, items, expected);
  }
  return {rows, columns, found.offsets, found.indices};
}

/// A square graph with the mirror of each edge. It is the same graph if that has them all, on every rank.
template <class Exec>
NodeGraph<Exec> with_mirrors(Context<Exec>& context, const NodeGraph<Exec>& graph);

/// The pattern of A + B + I, connected.
template <class Exec>
NodeGraph<Exec> square_union(Context<Exec>& context, const NodeGraph<Exec>& A, const NodeGraph<Exec>& B);

}  // namespace nonzero::detail

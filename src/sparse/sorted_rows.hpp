// The arrays of a pattern while it is made.
#pragma once

#include "sparse/node_graph.hpp"

namespace nonzero::detail {

struct SortedRows {
  Buffer<int> offsets, indices;
};

template <class Exec>
Index offsets_from_counts(const Exec& exec, const Buffer<int>& counts) {
  const Index edges = counts_to_offsets(exec, counts.view(exec));
  if (edges > largest_index<int>)
    throw Error(
        join("nonzero: a pattern would have ", edges, " blocks on one rank, but may have ", largest_index<int>));
  return edges;
}

template <class Exec>
void sort_rows(Context<Exec>& context, const SortedRows& rows) {
  const Exec& exec = context.exec;
  const auto spare = context.template take<int>(rows.indices.size());
  merge_sort_segments(exec, rows.offsets.view(exec), rows.indices.view(exec), spare.view(exec), Ascending());
}

}  // namespace nonzero::detail

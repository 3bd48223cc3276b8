// Whether a matrix equals its transpose.
#pragma once

#include "graph/graph.hpp"

namespace nonzero::detail {

/// Whether every entry has a mirror of the same value.
template <class Scalar, class Exec>
bool is_symmetric(const Exec& exec, const SortedPattern<Exec>& source, const Scalar* values) {
  if (source.pattern.rows != source.pattern.cols || source.has_repeats()) return false;
  const EntryFinder entry_at = source.finder();
  const int* const columns = source.pattern.columns.data();
  return !any_entry(
      "Nonzero::tune::is_symmetric", exec, source.pattern.offsets, source.pattern.entries(),
      NONZERO_LAMBDA(Index row, Index e) {
        const int mirror = entry_at(columns[e], row);
        return mirror < 0 || (mirror < e && values[mirror] != values[e]);
      });
}

}  // namespace nonzero::detail

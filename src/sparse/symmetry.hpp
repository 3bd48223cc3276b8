// Whether a matrix equals its transpose.
#pragma once

#include "graph/graph.hpp"

namespace nonzero::detail {

/// For a pattern without repeats. It compares 64-bit hashes of the two triangles, which takes one pass and no search.
template <class Value, class Exec>
bool is_symmetric(const Exec& exec, const Pattern<Exec>& pattern, const Value* values) {
  const int* const columns = pattern.columns.data();
  const auto hash = NONZERO_LAMBDA(Index row, Index e) {
    const double value = real_part(values[e]) == 0 ? 0 : real_part(values[e]);  // not -0
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return mirrored_hash(row, columns[e], bits);
  };
  return !is_complex<Value> && pattern.rows == pattern.cols &&
         sum_of_entries<std::uint64_t>("Nonzero::tune::is_symmetric", exec, pattern.offsets, pattern.entries(), hash) ==
             0;
}

}  // namespace nonzero::detail

// Whether two vectors share memory.
#pragma once

#include <cstddef>

namespace nonzero::detail {

/// Where a vector's elements lie. Steps are in bytes.
struct Footprint {
  const void* data;
  std::size_t element_size, rows, row_step, columns, column_step;
};

/// Whether a byte belongs to both. Interleaved vectors that share none do not overlap.
bool overlap(const Footprint& a, const Footprint& b);

}  // namespace nonzero::detail

// What the operating system and the device's runtime know about memory.
#pragma once

#include <cstddef>

namespace nonzero::detail {

/// The most that this process could allocate on the host, or on the device, in bytes.
double memory_capacity(bool host);

/// For a large array on the host, before its first use. Page faults otherwise take a fifth of a multigrid set-up.
void ask_for_huge_pages(void* data, std::size_t bytes);

/// False if the runtime knows that code on the host, or on the device, cannot read `pointer`.
bool pointer_is_reachable(const void* pointer, bool host);

/// Where a vector's elements lie. Steps are in bytes.
struct Footprint {
  const void* data;
  std::size_t element_size, rows, row_step, columns, column_step;
};

/// Whether a byte belongs to both. Interleaved vectors that share none do not overlap.
bool overlap(const Footprint& a, const Footprint& b);

}  // namespace nonzero::detail

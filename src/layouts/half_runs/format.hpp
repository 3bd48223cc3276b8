// The upper half of a symmetric matrix on any mesh, for GPUs. Its rows, each with the diagonal block first, are laid
// end to end and cut into runs of equal length, one for each thread. So nothing is padded, however uneven the rows are.
//
//   edges    0:0 0:3 0:4 1:1 | 1:3 2:2 2:4 3:3 | ...      a diagonal block "opens" its row
//              thread 0          thread 1
//
// An edge gives a term to its column's node, and an opening one the sum of its row. The row in which a run starts gets
// one more. Each such term has a slot in its team's scratch memory. The slots are sorted by node and cut into chunks;
// the slots of one node in one chunk form a segment, whose sum is added to y atomically.
//
//   slots    0 0 1 1 1 2 | 3 3 3 4 4 4        segments  0 1 2 | 3 4
#pragma once

#include <cstdint>

#include "layouts/layout.hpp"

namespace nonzero::detail {

inline constexpr int run_threads = 128;

/// On an H100, teams of 256 were 5 to 10% slower, and runs half as long 1 to 2%.
KOKKOS_INLINE_FUNCTION constexpr int run_length(int block) {
  return block == 1 ? 16 : block == 2 ? 6 : block == 3 ? 4 : 2;
}
/// Odd, so that threads that each walk a chunk meet different banks; and so long that a team has a thread for each row
/// of each chunk.
KOKKOS_INLINE_FUNCTION constexpr int chunk_slots(int block) { return block == 6 ? 19 : 17; }
KOKKOS_INLINE_FUNCTION constexpr int team_slots(int block) { return run_threads * (run_length(block) + 1); }
KOKKOS_INLINE_FUNCTION constexpr int team_chunks(int block) {
  return static_cast<int>(divide_up(team_slots(block), chunk_slots(block)));
}

/// A slot in 16 bits: its place in its chunk, that chunk, and whether its edge opens a row.
struct SlotCode {
  static constexpr unsigned place_bits = 5, chunk_bits = 10;

  unsigned bits;

  KOKKOS_FUNCTION static SlotCode of(unsigned chunk, unsigned place, bool opens) {
    return {place | chunk << place_bits | (opens ? 1U : 0U) << (place_bits + chunk_bits)};
  }
  KOKKOS_FORCEINLINE_FUNCTION unsigned place() const { return bits % (1U << place_bits); }
  KOKKOS_FORCEINLINE_FUNCTION unsigned chunk() const { return (bits >> place_bits) % (1U << chunk_bits); }
  KOKKOS_FORCEINLINE_FUNCTION bool opens() const { return (bits >> (place_bits + chunk_bits)) % 2 != 0; }
};

struct RunsView {
  int teams;
  const int* first_segments;  // of each team, and one more
  const int* nodes;           // of each segment
  /// For each chunk: a low bit for each slot that ends a segment, and above those, its first segment within the team.
  const std::uint32_t* chunks;
  const std::uint16_t* start_codes;  // of the row in which each run starts
  const std::uint32_t* code_pairs;   // of two edges of a run; each pair of steps has one for every thread
};

}  // namespace nonzero::detail

// How a rank's rows are split into the blocks of a SplitMatrix, and who shares their columns: all of a
// DistributedMatrix but its values.
#pragma once

#include <nonzero/formats/detail/split_matrix.hpp>
#include <nonzero/formats/detail/sum_plan.hpp>
#include <nonzero/mpi/halo.hpp>

namespace nonzero::detail {

/// Compiled in src/mpi. Every function is collective, and fails on all ranks or on none. The offsets and the columns
/// that it is given are in range.
template <class Exec>
struct Distribution {
  using Block = CrsPattern<Exec, int, int>;

  /// `given` has global columns.
  void from_rows(const Exec& exec, const CrsPattern<Exec, Index, Index>& given, Index owned_cols);

  /// `given` has the owned columns, then the ghosts; and rows for the owned entries, or for both.
  void from_halo(const Exec& exec, const Halo::State& halo, const Pattern<Exec>& given);

  /// It shares the columns of both. `given_ghost` has a row for each local one, or none.
  void from_blocks(const Exec& exec, const Block& given_local, const Block& given_ghost,
                   const std::vector<Index>& ghost_global_columns);

  const Communicator& ranks() const { return *columns.ranks; }

  Index first_row = 0, first_col = 0, global_rows = 0, global_cols = 0;
  Block local, ghost;
  Array<int, Exec> ghost_rows;       // the local row of each row of `ghost`
  Array<Index, Exec> ghost_columns;  // the global number of each of its columns
  Channels columns;                  // the ghosts are those columns

  // The way of the given values into the blocks. Shared blocks need none.
  bool shares_blocks = false;
  Fingerprint given_pattern;
  Index own_entries = 0;  // those that follow are of ghost rows, and `entries` sends them to their owners
  Channels entries;

  // If none arrive here, the rows are finished, and both blocks keep their order. The given values are then runs of
  // local ones, with one ghost value between each two. These are the runs' offsets in the local block.
  Array<int, Exec> runs;
  // Otherwise each entry is a sum of own ones and of those that arrive, which are numbered after them.
  Buckets<int, Exec> local_terms, ghost_terms;
};

}  // namespace nonzero::detail

// How a rank's rows are split into the blocks of a SplitMatrix, and who shares their columns: all of a
// DistributedMatrix but its values.
#pragma once

#include <nonzero/formats/detail/sum_plan.hpp>
#include <nonzero/mpi/halo.hpp>

namespace nonzero::detail {

/// Compiled in src/mpi. Every function is collective, and fails on all ranks or on none.
template <class Exec>
struct Distribution {
  using Given = CrsPattern<Exec, Index, Index>;

  /// `given` has global columns.
  void from_rows(const Exec& exec, const Given& given, Index owned_cols);

  /// `given` has the owned columns, then the ghosts; and rows for the owned entries, or for both.
  void from_halo(const Exec& exec, const Halo::State& halo, const Given& given);

  /// Makes the blocks from contributions, each of which has a local row and a global column.
  void split(const Exec& exec, const Array<int, Exec>& row_of, const Array<const Index, Exec>& column_of,
             const std::vector<Index>& column_starts);

  const Communicator& ranks() const { return *columns.ranks; }

  Index first_row = 0, first_col = 0, global_rows = 0, global_cols = 0;
  Channels columns;         // the ghosts are the ghost block's columns, in the order of their global numbers
  Index ghosts_before = 0;  // those of lower ranks
  SumPlan<Exec, int, int> local, ghost;
  Array<int, Exec> ghost_rows;

  // The contributions are the given matrix's first `own_entries`, then those that `entries` brings from the ghost
  // rows of other ranks.
  Fingerprint given_pattern;
  Index own_entries = 0;
  Channels entries;
};

}  // namespace nonzero::detail

// From the global indices of Tpetra's maps, which may be any numbers in any order, to a DistributedMatrix's: those of
// a rank are consecutive, and follow the local order of the map.
#pragma once

#include <nonzero/interop/tpetra.hpp>

namespace nonzero::detail {

using TpetraMap = Tpetra::Map<>;

/// Trilinos has renamed the member that gives this.
inline int local_size(const TpetraMap& map) { return map.getMaxLocalIndex() + 1; }

MPI_Comm communicator_of(const char* function, const TpetraMap& map);

/// Where a map has the columns of a matrix.
struct ColumnPlaces {
  static constexpr int nowhere = std::numeric_limits<int>::min();

  int same = 0;               // the first columns, which are the map's first local entries
  std::vector<int> others;    // for each later column: its local index, -1 - k for ghost k, or `nowhere`
  std::vector<Index> ghosts;  // their consecutive numbers
};

/// Collective. The first `same` entries of `columns` are known to be those of `domain`.
ColumnPlaces place_columns(const RanksOf& ranks, const TpetraMap& columns, const TpetraMap& domain, int same);

/// Of a matrix with a 1 wherever a row and a column have the same global index.
struct SumPattern {
  std::vector<Index> offsets, columns;
};

/// Collective. The rows are this rank's entries of `to`, and the columns number all ranks' entries of `from`. Errors
/// call `to` by its `name`.
SumPattern sum_pattern(const char* function, const Communicator& ranks, const TpetraMap& from, const TpetraMap& to,
                       const char* name);

}  // namespace nonzero::detail

// Which rank gets each row of a matrix that rank 0 has whole, and moving arrays accordingly. It is compiled in src/mpi,
// free of Kokkos. Every function is collective, and fails on all ranks or on none.
#pragma once

#include <nonzero/mpi/detail/communicator.hpp>
#include <nonzero/mpi/partition_options.hpp>

namespace nonzero::detail {

/// The pattern of a CRS matrix in host memory.
struct HostPattern {
  std::int64_t rows = 0, cols = 0;
  std::vector<std::int64_t> offsets = {}, columns = {};
};

/// Row by column, in host memory.
struct HostTable {
  std::int64_t rows = 0, columns = 1;
  std::vector<char> bytes = {};
};

struct NodeParts {
  std::vector<int> rank_of_node;
  bool by_metis;
  std::string how;
};

/// On one rank alone. The `block_size` is positive, and divides the rows.
NodeParts partition_nodes(const HostPattern& A, int ranks, const PartitionOptions& options);

class RowPlacement {
 public:
  /// All but `comm` count on rank 0 only, as do the arguments of `scatter_rows` and `scatter`.
  RowPlacement(MPI_Comm comm, const HostPattern& A, const std::vector<bool>& is_constraint,
               const PartitionOptions& options);

  /// This rank's rows, sorted by their new columns. `values` become theirs.
  HostPattern scatter_rows(const HostPattern& A, std::vector<char>& values, std::size_t value_size) const;

  /// A table has a row for each row or each node, of the matrix or of its K.
  HostTable scatter(const HostTable& whole, std::size_t element_size) const;
  HostTable gather(const HostTable& own, std::size_t element_size) const;

  std::int64_t first_row() const { return listings_[0].starts[ranks.rank()]; }
  std::int64_t owned_rows() const { return listings_[0].count(ranks.rank()); }

  Communicator ranks;
  bool by_metis = false;
  std::string report;

 private:
  /// Where the rows of one kind of table go.
  struct Listing {
    std::vector<std::int64_t> starts;      // of the ranks
    std::vector<std::int64_t> old_of_new;  // on rank 0

    std::int64_t count(int rank) const { return starts[rank + 1] - starts[rank]; }
  };

  std::vector<Listing> listings_;  // as RowNodes orders them; the first is of all rows
};

}  // namespace nonzero::detail

// Which rank gets each row of a matrix that rank 0 has whole, and moving arrays accordingly. It is compiled in src/mpi,
// free of Kokkos. Every function is collective, and fails on all ranks or on none.
#pragma once

#include <nonzero/mpi/detail/communicator.hpp>

namespace nonzero {

enum class PartitionMethod {
  metis,  ///< parts with few couplings between them
  rows    ///< consecutive rows
};

struct PartitionOptions {
  /// The consecutive rows of a node, which stay together.
  int block_size = 1;
  PartitionMethod method = PartitionMethod::metis;
};

namespace detail {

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

/// On one rank alone.
NodeParts partition_nodes(const HostPattern& A, int ranks, const PartitionOptions& options);

class RowPlacement {
 public:
  /// The pattern and the options count on rank 0 only, as do the arguments of `scatter_rows` and `scatter`.
  RowPlacement(MPI_Comm comm, const HostPattern& A, const PartitionOptions& options);

  /// This rank's rows, sorted by their new columns. `values` become theirs.
  HostPattern scatter_rows(const HostPattern& A, std::vector<char>& values, std::size_t value_size) const;

  /// A table has a row for each row of the matrix, or for each node.
  HostTable scatter(const HostTable& whole, std::size_t element_size) const;
  HostTable gather(const HostTable& own, std::size_t element_size) const;

  std::int64_t first_row() const { return node_starts_[ranks.rank()] * block_; }
  std::int64_t owned_rows() const { return node_starts_[ranks.rank() + 1] * block_ - first_row(); }

  Communicator ranks;
  bool by_metis = false;
  std::string report;

 private:
  int block_ = 1;
  std::vector<std::int64_t> node_starts_;
  std::vector<std::int64_t> old_of_new_;  // of the nodes, on rank 0
};

}  // namespace detail
}  // namespace nonzero

// Cutting a matrix's nodes into parts, by METIS where this build has it.
#include <algorithm>
#include <limits>
#include <nonzero/mpi/detail/placement.hpp>

#ifdef NONZERO_HAS_METIS
#include <metis.h>
#endif

namespace nonzero::detail {
namespace {

NodeParts blocks_of_rows(std::int64_t nodes, int ranks, const std::string& why) {
  NodeParts parts{std::vector<int>(nodes), false, join("blocks of rows", why.empty() ? "" : ", because ", why)};
  for (int rank = 0; rank < ranks; ++rank)
    std::fill(parts.rank_of_node.begin() + nodes * rank / ranks,
              parts.rank_of_node.begin() + nodes * (rank + 1) / ranks, rank);
  return parts;
}

#ifdef NONZERO_HAS_METIS

/// METIS wants each edge in both directions, once, and none from a node to itself. A node weighs as much as its
/// entries.
NodeParts cut_by_metis(const HostPattern& A, int ranks, int block) {
  const std::int64_t nodes = A.rows / block;
  if (2 * (std::ssize(A.columns) / block + nodes) > std::numeric_limits<idx_t>::max())
    return blocks_of_rows(nodes, ranks, "the matrix is too large for the integers of this METIS");
  std::vector<std::vector<idx_t>> lists(nodes);
  std::vector<idx_t> weights, offsets = {0}, neighbours, last_row(nodes, -1);
  for (idx_t node = 0; node < nodes; ++node) {
    const std::int64_t begin = A.offsets[std::int64_t{node} * block], end = A.offsets[std::int64_t{node + 1} * block];
    weights.push_back(static_cast<idx_t>((end - begin) / block / block + 2));
    for (std::int64_t e = begin; e < end; ++e) {
      const auto other = static_cast<idx_t>(A.columns[e] / block);
      if (other == node || last_row[other] == node) continue;
      last_row[other] = node;
      lists[node].push_back(other);
      lists[other].push_back(node);
    }
  }
  for (std::vector<idx_t>& list : lists) {
    std::sort(list.begin(), list.end());
    std::unique_copy(list.begin(), list.end(), std::back_inserter(neighbours));
    offsets.push_back(static_cast<idx_t>(neighbours.size()));
    list = std::vector<idx_t>();
  }
  if (neighbours.empty()) return blocks_of_rows(nodes, ranks, "no two nodes are coupled");

  auto count = static_cast<idx_t>(nodes);
  idx_t constraints = 1, parts = ranks, cut = 0;
  std::vector<idx_t> part_of(nodes);
  const int status = METIS_PartGraphKway(&count, &constraints, offsets.data(), neighbours.data(), weights.data(),
                                         nullptr, nullptr, &parts, nullptr, nullptr, nullptr, &cut, part_of.data());
  if (status != METIS_OK) return blocks_of_rows(nodes, ranks, join("METIS returned the error ", status));
  return {{part_of.begin(), part_of.end()},
          true,
          join("METIS, which cut ", cut, " of ", neighbours.size() / 2, " couplings")};
}

#else

NodeParts cut_by_metis(const HostPattern& A, int ranks, int block) {
  return blocks_of_rows(A.rows / block, ranks, "this Nonzero was built without METIS");
}

#endif

}  // namespace

NodeParts partition_nodes(const HostPattern& A, int ranks, const PartitionOptions& options) {
  const std::int64_t nodes = A.rows / options.block_size;
  if (options.method == PartitionMethod::rows || ranks == 1) return blocks_of_rows(nodes, ranks, "");
  if (nodes < std::int64_t{8} * ranks) return blocks_of_rows(nodes, ranks, "the nodes are too few for METIS");
  return cut_by_metis(A, ranks, options.block_size);
}

}  // namespace nonzero::detail

// Which rows of a matrix make a node, and so stay on one rank. The constraints of a saddle point need not belong to the
// nodes: in Taylor-Hood flow each pressure stands alone, wherever it is among the rows.
#pragma once

#include <algorithm>
#include <nonzero/mpi/detail/placement.hpp>
#include <set>

namespace nonzero::detail {

class RowNodes {
  using Index = std::int64_t;

 public:
  /// A `block` of 0 is found from the pattern.
  RowNodes(const HostPattern& A, const std::vector<bool>& is_constraint, int block)
      : A_(A), is_constraint_(is_constraint), all_(A.rows), was_found_(block == 0) {
    for (Index i = 0; i < A.rows; ++i) {
      all_[i] = i;
      if (!is_constraint[i]) free_.push_back(i);
    }
    block_ = block > 0 ? block : found_block();
    const bool divides_all = A.rows % block_ == 0, divides_free = !free_.empty() && free_.size() % block_ == 0;
    if (!divides_all && !divides_free) {
      fail("Partition", "block_size is ", block_, ", but must divide the ", A.rows, " rows",
           std::ssize(free_) < A.rows ? join(", or the ", free_.size(), " that are no constraints") : "");
    }
    is_uniform_ = divides_all && (!divides_free || blocks_are_alike() || !are_nodes(free_, block_));
  }

  int block() const { return block_; }

  /// The rank of each row, in place of that of each node.
  NodeParts share(int ranks, PartitionMethod method) const {
    std::vector<Index> node_of = nodes_of(is_uniform_ ? all_ : free_, block_);
    Index nodes = std::ssize(is_uniform_ ? all_ : free_) / block_;
    for (Index i = 0; i < A_.rows; ++i) {
      const bool is_padding = i > 0 && A_.offsets[i] == A_.offsets[i + 1];  // it stays with the row before it
      if (node_of[i] < 0) node_of[i] = is_padding ? node_of[i - 1] : nodes++;
    }
    NodeParts parts = is_uniform_ ? partition_nodes(A_, ranks, {block_, method})
                                  : partition_nodes(between_nodes(node_of, nodes), ranks, {1, method});
    std::vector<int> rank_of_row(A_.rows);
    for (Index i = 0; i < A_.rows; ++i) rank_of_row[i] = parts.rank_of_node[node_of[i]];
    parts.rank_of_node = std::move(rank_of_row);
    return parts;
  }

  /// What a View may have a row for, each by its first row of the matrix: all rows; all nodes; the nodes of K; and
  /// at the end the rows of K. In a body that is one cell thick, the pattern shows neighbouring nodes as one. So if the
  /// block was found, the nodes are listed again for each of its divisors.
  std::vector<std::vector<Index>> listings() const {
    const std::vector<Index>& rows = is_uniform_ ? all_ : free_;
    const bool has_nodes_outside_K = !is_uniform_ || !has_mixed_block();
    std::vector<std::vector<Index>> lists = {all_};
    for (int size = block_; size == block_ || (was_found_ && size > 1); --size) {
      if (block_ % size != 0) continue;
      std::vector<Index> firsts;
      for (std::size_t k = 0; k < rows.size(); k += size) firsts.push_back(rows[k]);
      lists.push_back(firsts);
      if (has_nodes_outside_K) std::erase_if(firsts, [&](Index i) { return is_constraint_[i]; });
      lists.push_back(firsts);
    }
    lists.push_back(free_);
    return lists;
  }

 private:
  /// -1 for the rows that are not listed.
  std::vector<Index> nodes_of(const std::vector<Index>& rows, int block) const {
    std::vector<Index> node_of(A_.rows, -1);
    for (Index k = 0; k < std::ssize(rows); ++k) node_of[rows[k]] = k / block;
    return node_of;
  }

  int found_block() const {
    constexpr int most_dofs = 6;  // of a shell's node
    for (int block = most_dofs; block > 1; --block) {
      if (are_nodes(all_, block) || are_nodes(free_, block)) return block;
    }
    return 1;
  }

  /// Whether the rows of a node are coupled to the same other nodes, in most of a sample. A Dirichlet condition has no
  /// say, and may spoil that for its neighbours.
  bool are_nodes(const std::vector<Index>& rows, int block) const {
    constexpr Index most_samples = 1000;
    constexpr double least_share = 0.9;
    if (rows.size() % block != 0) return false;
    const std::vector<Index> node_of = nodes_of(rows, block);
    const Index nodes = std::ssize(rows) / block, samples = std::min(nodes, most_samples);
    double coupled = 0, alike = 0;
    for (Index sample = 0; sample < samples; ++sample) {
      const Index node = sample * nodes / samples;
      std::set<std::set<Index>> of_rows;
      for (Index k = node * block; k < (node + 1) * block; ++k) {
        std::set<Index> others;
        for (Index e = A_.offsets[rows[k]]; e < A_.offsets[rows[k] + 1]; ++e) {
          if (const Index other = node_of[A_.columns[e]]; other >= 0 && other != node) others.insert(other);
        }
        if (!others.empty()) of_rows.insert(others);
      }
      coupled += of_rows.empty() ? 0 : 1;
      alike += of_rows.size() == 1 ? 1 : 0;
    }
    return coupled > 0 && alike >= least_share * coupled;
  }

  /// Whether some consecutive block has both constraints and other rows.
  bool has_mixed_block() const {
    return std::any_of(all_.begin(), all_.end(),
                       [&](Index i) { return is_constraint_[i] != is_constraint_[i - i % block_]; });
  }

  /// Whether consecutive blocks keep the nodes of K whole: none is mixed, or all are in the same way.
  bool blocks_are_alike() const {
    return !has_mixed_block() || std::all_of(all_.begin(), all_.end(),
                                             [&](Index i) { return is_constraint_[i] == is_constraint_[i % block_]; });
  }

  /// A node has the entries of all its rows, with repeats, so that it weighs as much as they do.
  HostPattern between_nodes(const std::vector<Index>& node_of, Index nodes) const {
    std::vector<Index> in_order = all_;
    std::stable_sort(in_order.begin(), in_order.end(), [&](Index a, Index b) { return node_of[a] < node_of[b]; });
    HostPattern pattern{nodes, nodes, std::vector<Index>(nodes + 1)};
    for (const Index i : in_order) {
      for (Index e = A_.offsets[i]; e < A_.offsets[i + 1]; ++e) pattern.columns.push_back(node_of[A_.columns[e]]);
      pattern.offsets[node_of[i] + 1] = std::ssize(pattern.columns);
    }
    return pattern;
  }

  const HostPattern& A_;
  const std::vector<bool>& is_constraint_;
  std::vector<Index> all_, free_;  // rows
  bool was_found_;
  int block_ = 1;
  bool is_uniform_ = true;  // the nodes are consecutive blocks of all rows, and not of the free ones
};

}  // namespace nonzero::detail

#include <algorithm>
#include <array>
#include <climits>
#include <nonzero/mpi/detail/placement.hpp>
#include <numeric>

namespace nonzero::detail {
namespace {

using Index = std::int64_t;
constexpr const char* partition_name = "Partition";

template <class List>
void broadcast(const RanksOf& ranks, List& list) {
  check_mpi("MPI_Bcast",
            MPI_Bcast(list.data(), static_cast<int>(list.size() * sizeof(list[0])), MPI_BYTE, 0, ranks.comm()));
}

/// Between rank 0's array of items and each rank's share of it. `starts` is the same on all.
class Shares {
 public:
  Shares(const RanksOf& ranks, const std::vector<Index>& starts, Index item_bytes)
      : ranks_(ranks), item_bytes_(item_bytes) {
    if (starts.back() > INT_MAX || item_bytes > INT_MAX)
      throw SharedError(Cause::argument, join("nonzero::Partition: ", starts.back(), " items of ", item_bytes,
                                              " bytes are more than MPI can count"));
    starts_.assign(starts.begin(), starts.end());
    for (int r = 0; r < ranks.size(); ++r) counts_.push_back(starts_[r + 1] - starts_[r]);
    check_mpi("MPI_Type_contiguous", MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item_));
    check_mpi("MPI_Type_commit", MPI_Type_commit(&item_));
  }
  ~Shares() { MPI_Type_free(&item_); }
  Shares(const Shares&) = delete;
  Shares& operator=(const Shares&) = delete;

  template <class T>
  std::vector<T> scatter(const std::vector<T>& whole) const {
    std::vector<T> own;
    together(&ranks_, [&] { own.resize(own_count() * item_bytes_ / sizeof(T)); });
    check_mpi("MPI_Scatterv", MPI_Scatterv(whole.data(), counts_.data(), starts_.data(), item_, own.data(), own_count(),
                                           item_, 0, ranks_.comm()));
    return own;
  }

  std::vector<char> gather(const std::vector<char>& own) const {
    std::vector<char> whole;
    together(&ranks_, [&] { whole.resize(ranks_.rank() == 0 ? starts_.back() * item_bytes_ : 0); });
    check_mpi("MPI_Gatherv", MPI_Gatherv(own.data(), own_count(), item_, whole.data(), counts_.data(), starts_.data(),
                                         item_, 0, ranks_.comm()));
    return whole;
  }

 private:
  int own_count() const { return counts_[ranks_.rank()]; }

  const RanksOf& ranks_;
  Index item_bytes_;
  std::vector<int> starts_, counts_;
  MPI_Datatype item_ = MPI_DATATYPE_NULL;
};

/// Item k of the result is the item `sources[k]`.
std::vector<char> picked(const std::vector<char>& items, const std::vector<Index>& sources, Index item_bytes) {
  std::vector<char> result(sources.size() * item_bytes);
  for (Index k = 0; k < std::ssize(sources); ++k)
    std::copy_n(items.begin() + sources[k] * item_bytes, item_bytes, result.begin() + k * item_bytes);
  return result;
}

std::vector<Index> inverse_of(const std::vector<Index>& permutation) {
  std::vector<Index> inverse(permutation.size());
  for (Index k = 0; k < std::ssize(permutation); ++k) inverse[permutation[k]] = k;
  return inverse;
}

}  // namespace

RowPlacement::RowPlacement(MPI_Comm comm, const HostPattern& A, const PartitionOptions& options)
    : ranks(partition_name, comm), node_starts_(ranks.size() + 1) {
  together(&ranks, [&] {
    if (ranks.rank() > 0) return;
    if (A.rows != A.cols) fail(partition_name, "A is ", A.rows, " x ", A.cols, ", but must be square");
    if (options.block_size < 1 || A.rows % options.block_size != 0)
      fail(partition_name, "block_size is ", options.block_size, ", but must be positive and divide the ", A.rows,
           " rows");
    const NodeParts parts = partition_nodes(A, ranks.size(), options);
    for (const int rank : parts.rank_of_node) ++node_starts_[rank + 1];
    const auto [fewest, most] = std::minmax_element(node_starts_.begin() + 1, node_starts_.end());
    report = join(A.rows, " rows on ", ranks.size(), " ranks, from ", *fewest * options.block_size, " to ",
                  *most * options.block_size, " each, by ", parts.how, "\n");
    by_metis = parts.by_metis;
    std::partial_sum(node_starts_.begin(), node_starts_.end(), node_starts_.begin());
    std::vector<Index> next = node_starts_;
    old_of_new_.resize(parts.rank_of_node.size());
    for (Index node = 0; node < std::ssize(old_of_new_); ++node) old_of_new_[next[parts.rank_of_node[node]]++] = node;
  });
  std::array<Index, 3> facts = {options.block_size, by_metis ? 1 : 0, std::ssize(report)};
  broadcast(ranks, facts);
  block_ = static_cast<int>(facts[0]);
  by_metis = facts[1] == 1;
  report.resize(facts[2]);
  broadcast(ranks, report);
  broadcast(ranks, node_starts_);
}

HostPattern RowPlacement::scatter_rows(const HostPattern& A, std::vector<char>& values, std::size_t value_size) const {
  const Index rows = node_starts_.back() * block_;
  std::vector<Index> lengths, columns, entry_starts(ranks.size() + 1);
  together(&ranks, [&] {
    if (ranks.rank() > 0) return;
    if (A.rows != rows || A.cols != rows)
      fail(partition_name, "the matrix is ", A.rows, " x ", A.cols, ", but the partition is of ", rows, " rows");
    const std::vector<Index> new_of_old = inverse_of(old_of_new_);
    std::vector<Index> sources;
    std::vector<std::pair<Index, Index>> row;  // each entry's new column, and its place in A
    for (int rank = 0; rank < ranks.size(); ++rank) {
      for (Index i = node_starts_[rank] * block_; i < node_starts_[rank + 1] * block_; ++i) {
        const Index old = old_of_new_[i / block_] * block_ + i % block_;
        row.clear();
        for (Index e = A.offsets[old]; e < A.offsets[old + 1]; ++e)
          row.emplace_back(new_of_old[A.columns[e] / block_] * block_ + A.columns[e] % block_, e);
        std::sort(row.begin(), row.end());
        for (const auto& [column, source] : row) {
          columns.push_back(column);
          sources.push_back(source);
        }
        lengths.push_back(std::ssize(row));
      }
      entry_starts[rank + 1] = std::ssize(columns);
    }
    values = picked(values, sources, static_cast<Index>(value_size));
  });
  broadcast(ranks, entry_starts);
  HostPattern own{owned_rows(), rows, Shares(ranks, node_starts_, block_ * Index(sizeof(Index))).scatter(lengths),
                  Shares(ranks, entry_starts, sizeof(Index)).scatter(columns)};
  values = Shares(ranks, entry_starts, static_cast<Index>(value_size)).scatter(values);
  own.offsets.insert(own.offsets.begin(), 0);
  std::partial_sum(own.offsets.begin(), own.offsets.end(), own.offsets.begin());
  return own;
}

HostTable RowPlacement::scatter(const HostTable& whole, std::size_t element_size) const {
  const Index nodes = node_starts_.back();
  std::array<Index, 2> shape = {whole.rows, whole.columns};
  broadcast(ranks, shape);
  const Index rows_a_node = shape[0] == nodes ? 1 : block_,
              node_bytes = rows_a_node * shape[1] * static_cast<Index>(element_size);
  std::vector<char> in_order;
  together(&ranks, [&] {
    if (shape[0] != nodes * rows_a_node)
      fail("Partition::scatter", "the View has ", shape[0], " rows on rank 0, but the matrix has ", nodes * block_,
           " in ", nodes, " nodes");
    in_order = picked(whole.bytes, old_of_new_, node_bytes);
  });
  return {owned_rows() / block_ * rows_a_node, shape[1], Shares(ranks, node_starts_, node_bytes).scatter(in_order)};
}

HostTable RowPlacement::gather(const HostTable& own, std::size_t element_size) const {
  std::array most = {own.rows > owned_rows() / block_ ? 1.0 : 0.0, static_cast<double>(own.columns)};
  ranks.largest(most.data(), most.size());
  const Index rows_a_node = most[0] > 0 ? block_ : 1, columns = static_cast<Index>(most[1]);
  together(&ranks, [&] {
    if (own.rows != owned_rows() / block_ * rows_a_node)
      fail("Partition::gather", "the View has ", own.rows, " rows, but this rank owns ",
           owned_rows() / block_ * rows_a_node);
    if (own.columns != columns && own.rows > 0)
      fail("Partition::gather", "the View has ", own.columns, " columns, but ", columns, " on another rank");
  });
  const Index node_bytes = rows_a_node * columns * static_cast<Index>(element_size);
  HostTable whole{std::ssize(old_of_new_) * rows_a_node, columns,
                  Shares(ranks, node_starts_, node_bytes).gather(own.bytes)};
  together(&ranks, [&] { whole.bytes = picked(whole.bytes, inverse_of(old_of_new_), node_bytes); });
  return whole;
}

}  // namespace nonzero::detail

#include <algorithm>
#include <array>
#include <climits>
#include <nonzero/mpi/detail/placement.hpp>
#include <numeric>

#include "row_nodes.hpp"

namespace nonzero::detail {
namespace {

using Index = std::int64_t;
constexpr const char* partition_name = "Partition";

template <class List>
void broadcast(const RanksOf& ranks, List& list) {
  check_mpi("MPI_Bcast",
            MPI_Bcast(list.data(), static_cast<int>(list.size() * sizeof(list[0])), MPI_BYTE, 0, ranks.comm()));
}

/// Between rank 0's array of items and each rank's share of it. `starts` is the same on all. Items of no bytes
/// are not sent, as MPICH aborts on an empty type.
class Shares {
 public:
  Shares(const RanksOf& ranks, const std::vector<Index>& starts, Index item_bytes)
      : ranks_(ranks), item_bytes_(item_bytes) {
    if (starts.back() > INT_MAX || item_bytes > INT_MAX)
      throw SharedError(Cause::argument, join("nonzero::Partition: ", starts.back(), " items of ", item_bytes,
                                              " bytes are more than MPI can count"));
    starts_.assign(starts.begin(), starts.end());
    for (int r = 0; r < ranks.size(); ++r) counts_.push_back(starts_[r + 1] - starts_[r]);
    if (item_bytes == 0) return;
    check_mpi("MPI_Type_contiguous", MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item_));
    check_mpi("MPI_Type_commit", MPI_Type_commit(&item_));
  }
  ~Shares() {
    if (item_bytes_ > 0) MPI_Type_free(&item_);
  }
  Shares(const Shares&) = delete;
  Shares& operator=(const Shares&) = delete;

  template <class T>
  std::vector<T> scatter(const std::vector<T>& whole) const {
    std::vector<T> own;
    if (item_bytes_ == 0) return own;
    together(&ranks_, [&] { own.resize(own_count() * item_bytes_ / sizeof(T)); });
    check_mpi("MPI_Scatterv", MPI_Scatterv(whole.data(), counts_.data(), starts_.data(), item_, own.data(), own_count(),
                                           item_, 0, ranks_.comm()));
    return own;
  }

  std::vector<char> gather(const std::vector<char>& own) const {
    std::vector<char> whole;
    if (item_bytes_ == 0) return whole;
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

RowPlacement::RowPlacement(MPI_Comm comm, const HostPattern& A, const std::vector<bool>& is_constraint,
                           const PartitionOptions& options)
    : ranks(partition_name, comm) {
  together(&ranks, [&] {
    if (ranks.rank() > 0) return;
    if (A.rows != A.cols) fail(partition_name, "A is ", A.rows, " x ", A.cols, ", but must be square");
    check(partition_name, options);
    const RowNodes nodes(A, is_constraint, options.block_size);
    const NodeParts parts = nodes.share(ranks.size(), options.method);
    const std::vector<int>& rank_of_row = parts.rank_of_node;
    for (const std::vector<Index>& listed : nodes.listings()) {
      auto& [starts, old_of_new] = listings_.emplace_back();
      starts.resize(ranks.size() + 1);
      for (const Index row : listed) ++starts[rank_of_row[row] + 1];
      std::partial_sum(starts.begin(), starts.end(), starts.begin());
      std::vector<Index> next = starts;
      old_of_new.resize(listed.size());
      for (Index old = 0; old < std::ssize(old_of_new); ++old) old_of_new[next[rank_of_row[listed[old]]]++] = old;
    }
    std::vector<Index> counts(ranks.size());
    for (int rank = 0; rank < ranks.size(); ++rank) counts[rank] = listings_[0].count(rank);
    const auto [fewest, most] = std::minmax_element(counts.begin(), counts.end());
    report = join(A.rows, " rows on ", ranks.size(), " ranks, from ", *fewest, " to ", *most, " each, ",
                  nodes.block() > 1 ? join("in nodes of ", nodes.block(), ", ") : "", "by ", parts.how, "\n");
    by_metis = parts.by_metis;
  });
  std::array<Index, 3> facts = {by_metis ? 1 : 0, std::ssize(report), std::ssize(listings_)};
  broadcast(ranks, facts);
  by_metis = facts[0] == 1;
  report.resize(facts[1]);
  broadcast(ranks, report);
  listings_.resize(facts[2], {std::vector<Index>(ranks.size() + 1), {}});
  for (Listing& listing : listings_) broadcast(ranks, listing.starts);
}

HostPattern RowPlacement::scatter_rows(const HostPattern& A, std::vector<char>& values, std::size_t value_size) const {
  const std::vector<Index>&starts = listings_[0].starts, &old_of_new = listings_[0].old_of_new;
  const Index rows = starts.back();
  std::vector<Index> lengths, columns, entry_starts(ranks.size() + 1);
  together(&ranks, [&] {
    if (ranks.rank() > 0) return;
    if (A.rows != rows || A.cols != rows)
      fail(partition_name, "the matrix is ", A.rows, " x ", A.cols, ", but the partition is of ", rows, " rows");
    const std::vector<Index> new_of_old = inverse_of(old_of_new);
    std::vector<Index> sources;
    std::vector<std::pair<Index, Index>> row;  // each entry's new column, and its place in A
    for (int rank = 0; rank < ranks.size(); ++rank) {
      for (Index i = starts[rank]; i < starts[rank + 1]; ++i) {
        const Index old = old_of_new[i];
        row.clear();
        for (Index e = A.offsets[old]; e < A.offsets[old + 1]; ++e) row.emplace_back(new_of_old[A.columns[e]], e);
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
  HostPattern own{owned_rows(), rows, Shares(ranks, starts, sizeof(Index)).scatter(lengths),
                  Shares(ranks, entry_starts, sizeof(Index)).scatter(columns)};
  values = Shares(ranks, entry_starts, static_cast<Index>(value_size)).scatter(values);
  own.offsets.insert(own.offsets.begin(), 0);
  std::partial_sum(own.offsets.begin(), own.offsets.end(), own.offsets.begin());
  return own;
}

HostTable RowPlacement::scatter(const HostTable& whole, std::size_t element_size) const {
  std::array<Index, 2> shape = {whole.rows, whole.columns};
  broadcast(ranks, shape);
  const auto listing = std::find_if(listings_.begin(), listings_.end(),
                                    [&](const Listing& each) { return each.starts.back() == shape[0]; });
  const Index row_bytes = shape[1] * static_cast<Index>(element_size);
  std::vector<char> in_order;
  together(&ranks, [&] {
    if (listing == listings_.end()) {
      const Listing &rows = listings_[0], &nodes = listings_[1], &nodes_of_K = listings_[2],
                    &rows_of_K = listings_.back();
      fail("Partition::scatter", "the View has ", shape[0], " rows on rank 0, but the matrix has ", rows.starts.back(),
           " in ", nodes.starts.back(), " nodes",
           rows_of_K.starts == rows.starts
               ? ""
               : join(", or without its constraints ", rows_of_K.starts.back(), " in ", nodes_of_K.starts.back()));
    }
    in_order = picked(whole.bytes, listing->old_of_new, row_bytes);
  });
  return {listing->count(ranks.rank()), shape[1], Shares(ranks, listing->starts, row_bytes).scatter(in_order)};
}

// The listing is the first that the fewest ranks object to.
HostTable RowPlacement::gather(const HostTable& own, std::size_t element_size) const {
  const auto listings = static_cast<int>(listings_.size());
  std::vector<double> objections(listings);
  for (int k = 0; k < listings; ++k) objections[k] = own.rows == listings_[k].count(ranks.rank()) ? 0 : 1;
  ranks.sum(objections.data(), listings);
  const Listing& listing = listings_[std::min_element(objections.begin(), objections.end()) - objections.begin()];
  auto most_columns = static_cast<double>(own.columns);
  ranks.largest(&most_columns, 1);
  const auto columns = static_cast<Index>(most_columns);
  together(&ranks, [&] {
    if (own.rows != listing.count(ranks.rank()))
      fail("Partition::gather", "the View has ", own.rows, " rows, but this rank owns ", listing.count(ranks.rank()));
    if (own.columns != columns && own.rows > 0)
      fail("Partition::gather", "the View has ", own.columns, " columns, but ", columns, " on another rank");
  });
  const Index row_bytes = columns * static_cast<Index>(element_size);
  HostTable whole{std::ssize(listing.old_of_new), columns, Shares(ranks, listing.starts, row_bytes).gather(own.bytes)};
  together(&ranks, [&] { whole.bytes = picked(whole.bytes, inverse_of(listing.old_of_new), row_bytes); });
  return whole;
}

}  // namespace nonzero::detail

// Partition: spreads a matrix and its vectors from rank 0 over all ranks, and gathers the answer in the caller's
// numbering.
#pragma once

#include <cstring>
#include <nonzero/mpi/detail/placement.hpp>
#include <nonzero/mpi/distributed_matrix.hpp>

namespace nonzero {
namespace detail {

template <class T>
std::vector<char> bytes_of_list(const std::vector<T>& list) {
  return {reinterpret_cast<const char*>(list.data()), reinterpret_cast<const char*>(list.data() + list.size())};
}

template <class T, class Exec>
Array<T, Exec> array_of_bytes(const std::vector<char>& bytes) {
  std::vector<T> list(bytes.size() / sizeof(T));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(list.data()));
  return uploaded(Exec(), "Nonzero::Partition", list);
}

template <class View>
HostTable table_of(const View& view) {
  using T = value_t<View>;
  using Exec = typename View::execution_space;
  static_assert(rank_of<View> == 1 || rank_of<View> == 2, "nonzero: a Partition moves Views of rank 1 or 2");
  wait_for_all();  // any instance may have filled it
  const auto from = as_columns(view);
  const auto packed = allocate<T, Exec>("Nonzero::Partition", from.rows * from.count);
  for_each(
      "Nonzero::Partition::pack", Exec(), length(packed),
      NONZERO_LAMBDA(Index k) { packed(k) = from(k / from.count, k % from.count); });
  return {from.rows, from.count, bytes_of_list(downloaded(Exec(), packed))};
}

/// Of the rank, element and space of `View`.
template <class View>
auto view_like(const HostTable& table) {
  using T = value_t<View>;
  using Result = Kokkos::View<std::conditional_t<rank_of<View> == 1, T*, T**>, typename View::device_type>;
  const auto unset = Kokkos::view_alloc(Kokkos::WithoutInitializing, "Nonzero::Partition");
  if constexpr (rank_of<View> == 1) {
    return Result(unset, table.rows);
  } else {
    return Result(unset, table.rows, table.columns);
  }
}

template <class View>
void unpack(const HostTable& table, const View& view) {
  using Exec = typename View::execution_space;
  const auto packed = array_of_bytes<value_t<View>, Exec>(table.bytes);
  const auto to = as_columns(view);
  for_each(
      "Nonzero::Partition::unpack", Exec(), length(packed),
      NONZERO_LAMBDA(Index k) { to(k / to.count, k % to.count) = packed(k); });
  wait_for(Exec());
}

}  // namespace detail

/// Every function but the plain queries is collective, and waits for the device. Where rank 0 gives something whole,
/// the others pass anything of that type, such as an empty one. Copies share one state.
class Partition {
  using Index = detail::Index;

 public:
  Partition() = default;

  /// From the pattern of A, which is square, and whole on rank 0.
  template <class Scalar, class Space, class Ordinal, class Offset>
  Partition(MPI_Comm comm, const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, const PartitionOptions& options = {})
      : state_(std::make_shared<detail::RowPlacement>(comm, pattern_on_first(detail::RanksOf("Partition", comm), A),
                                                      options)) {}

  /// In the numbering of the distributed matrix, in which each rank's nodes keep their order.
  Index first_row() const { return state_ ? state_->first_row() : 0; }
  Index owned_count() const { return state_ ? state_->owned_rows() : 0; }

  bool used_metis() const { return state_ && state_->by_metis; }
  /// How the rows were shared, and why if it fell back to blocks of rows. For people: its form may change.
  std::string report() const { return state_ ? state_->report : std::string(); }

  /// This rank's rows of a matrix of A's size, as DistributedMatrix and its `update_values` take them.
  template <class Scalar, class Space, class Ordinal, class Offset>
  CrsMatrix<Scalar, typename Space::execution_space, Index, Index> my_rows(
      const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) const {
    using Exec = typename Space::execution_space;
    const detail::RowPlacement& s = state();
    const detail::HostPattern whole = pattern_on_first(s.ranks, A);
    std::vector<char> values;
    detail::together(&s.ranks, [&] { values = s.ranks.rank() == 0 ? detail::table_of(A.values()).bytes : values; });
    const detail::HostPattern own = s.scatter_rows(whole, values, sizeof(Scalar));
    CrsMatrix<Scalar, Exec, Index, Index> rows;
    detail::together(&s.ranks, [&] {
      rows = {unchecked,
              own.rows,
              own.cols,
              detail::uploaded(Exec(), "Nonzero::row_offsets", own.offsets),
              detail::uploaded(Exec(), "Nonzero::columns", own.columns),
              detail::array_of_bytes<Scalar, Exec>(values)};
    });
    return rows;
  }

  template <class Scalar, class Space, class Ordinal, class Offset>
  DistributedMatrix<Scalar, typename Space::execution_space> distribute(
      const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) const {
    return {state().ranks.comm(), my_rows(A)};
  }

  /// This rank's part of a View that has a row for each row of A; or for each node, as coordinates have.
  template <detail::AnyView View>
  auto scatter(const View& whole) const {
    return move(whole, state().ranks.rank() == 0, &detail::RowPlacement::scatter);
  }

  /// The reverse. Only rank 0 gets rows.
  template <detail::AnyView View>
  auto gather(const View& owned) const {
    return move(owned, true, &detail::RowPlacement::gather);
  }

 private:
  const detail::RowPlacement& state() const {
    if (!state_) detail::fail("Partition", "the partition is default-constructed");
    return *state_;
  }

  template <class Matrix>
  static detail::HostPattern pattern_on_first(const detail::Ranks& ranks, const Matrix& A) {
    detail::HostPattern pattern;
    detail::together(&ranks, [&] {
      if (ranks.rank() == 0)
        pattern = {Index(A.rows()), Index(A.cols()), detail::host_list(A.row_offsets()),
                   detail::host_list(A.columns())};
    });
    return pattern;
  }

  template <class View, class Move>
  auto move(const View& view, bool gives, Move how) const {
    const detail::RowPlacement& s = state();
    detail::HostTable table;
    detail::together(&s.ranks, [&] { table = gives ? detail::table_of(view) : table; });
    table = (s.*how)(table, sizeof(detail::value_t<View>));
    decltype(detail::view_like<View>(table)) result;
    detail::together(&s.ranks, [&] {
      result = detail::view_like<View>(table);
      detail::unpack(table, result);
    });
    return result;
  }

  std::shared_ptr<const detail::RowPlacement> state_;
};

}  // namespace nonzero

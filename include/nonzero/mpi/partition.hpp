// Partition: spreads a matrix and its vectors from rank 0 over all ranks, and gathers the answer in the caller's
// numbering.
#pragma once

#include <cstring>
#include <nonzero/mpi/detail/placement.hpp>
#include <nonzero/mpi/distributed_matrix.hpp>
#include <nonzero/preconditioners/detail/constraint_rows.hpp>

namespace nonzero {
namespace detail {

template <class T>
std::vector<char> bytes_of_list(const std::vector<T>& list) {
  return {reinterpret_cast<const char*>(list.data()), reinterpret_cast<const char*>(list.data() + list.size())};
}

template <class T, class Exec>
Array<T, Exec> array_of_bytes(const Exec& exec, const std::vector<char>& bytes) {
  std::vector<T> list(bytes.size() / sizeof(T));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(list.data()));
  return uploaded(exec, "Nonzero::Partition", list);
}

template <class Exec, class View>
HostTable table_of(const Exec& exec, const View& view) {
  using T = value_t<View>;
  static_assert(rank_of<View> == 1 || rank_of<View> == 2, "nonzero: a Partition moves Views of rank 1 or 2");
  require_reachable<Exec, View>();
  const auto from = as_columns(view);
  const auto packed = allocate<T, Exec>("Nonzero::Partition", from.rows * from.count);
  for_each(
      "Nonzero::Partition::pack", exec, length(packed),
      NONZERO_LAMBDA(Index k) { packed(k) = from(k / from.count, k % from.count); });
  return {from.rows, from.count, bytes_of_list(downloaded(exec, packed))};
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

template <class Exec, class View>
void unpack(const Exec& exec, const HostTable& table, const View& view) {
  const auto packed = array_of_bytes<value_t<View>>(exec, table.bytes);
  const auto to = as_columns(view);
  for_each(
      "Nonzero::Partition::unpack", exec, length(packed),
      NONZERO_LAMBDA(Index k) { to(k / to.count, k % to.count) = packed(k); });
  wait_for(exec);
}

/// For each row, whether SaddlePoint would take it for a constraint.
template <class Scalar>
std::vector<bool> constraints_of(const HostPattern& A, const std::vector<Scalar>& values) {
  std::vector<RowSign> kinds;
  SignCensus census{};
  for (Index i = 0; i < A.rows; ++i) {
    Scalar diagonal = 0;
    bool is_coupled = false;
    for (Index e = A.offsets[i]; e < A.offsets[i + 1]; ++e) {
      if (A.columns[e] == i) diagonal += values[e];
      is_coupled = is_coupled || (A.columns[e] != i && values[e] != Scalar(0));
    }
    census.add(kinds.emplace_back(RowSign::of(diagonal, is_coupled)));
  }
  std::vector<bool> is_constraint(A.rows);
  for (Index i = 0; i < A.rows; ++i) is_constraint[i] = census.is_constraint(kinds[i]);
  return is_constraint;
}

}  // namespace detail

/// Every function but the plain queries is collective, and waits for its instance. Where rank 0 gives something whole,
/// the others pass anything of that type, such as an empty one. Copies share one state.
class Partition {
  using Index = detail::Index;

 public:
  Partition() = default;

  /// From the pattern of A, which is square, and whole on rank 0. Its diagonal tells the constraints.
  template <class Scalar, class Space, class Ordinal, class Offset>
  Partition(const typename Space::execution_space& exec, MPI_Comm comm,
            const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, const PartitionOptions& options = {}) {
    const detail::RanksOf ranks("Partition", comm);
    const detail::HostPattern pattern = pattern_on_first(exec, ranks, A);
    std::vector<bool> is_constraint;
    detail::together(&ranks, [&] {
      if (ranks.rank() == 0) is_constraint = detail::constraints_of(pattern, detail::downloaded(exec, A.values()));
    });
    state_ = std::make_shared<detail::RowPlacement>(comm, pattern, is_constraint, options);
  }
  template <class Scalar, class Space, class Ordinal, class Offset>
  Partition(MPI_Comm comm, const CrsMatrix<Scalar, Space, Ordinal, Offset>& A, const PartitionOptions& options = {})
      : Partition(typename Space::execution_space(), comm, A, options) {}

  /// In the numbering of the distributed matrix, in which each rank's nodes keep their order.
  Index first_row() const { return state_ ? state_->first_row() : 0; }
  Index owned_count() const { return state_ ? state_->owned_rows() : 0; }

  bool used_metis() const { return state_ && state_->by_metis; }
  /// How the rows were shared, and why if it fell back to blocks of rows. For people: its form may change.
  std::string report() const { return state_ ? state_->report : std::string(); }

  /// This rank's rows of a matrix of A's size, as DistributedMatrix and its `update_values` take them.
  template <class Scalar, class Space, class Ordinal, class Offset>
  CrsMatrix<Scalar, typename Space::execution_space, Index, Index> my_rows(
      const typename Space::execution_space& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) const {
    using Exec = typename Space::execution_space;
    const detail::RowPlacement& s = state();
    const detail::HostPattern whole = pattern_on_first(exec, s.ranks, A);
    std::vector<char> values;
    detail::together(&s.ranks,
                     [&] { values = s.ranks.rank() == 0 ? detail::table_of(exec, A.values()).bytes : values; });
    const detail::HostPattern own = s.scatter_rows(whole, values, sizeof(Scalar));
    CrsMatrix<Scalar, Exec, Index, Index> rows;
    detail::together(&s.ranks, [&] {
      rows = {unchecked,
              own.rows,
              own.cols,
              detail::uploaded(exec, "Nonzero::row_offsets", own.offsets),
              detail::uploaded(exec, "Nonzero::columns", own.columns),
              detail::array_of_bytes<Scalar>(exec, values)};
    });
    return rows;
  }

  template <class Scalar, class Space, class Ordinal, class Offset>
  DistributedMatrix<Scalar, typename Space::execution_space> distribute(
      const typename Space::execution_space& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) const {
    return {exec, state().ranks.comm(), my_rows(exec, A)};
  }

  /// This rank's part of a View that has a row for each row of A; or for each node, as coordinates have. Those of
  /// the constraints may be left out.
  template <detail::ExecutionSpace Exec, detail::AnyView View>
  auto scatter(const Exec& exec, const View& whole) const {
    return move(exec, whole, state().ranks.rank() == 0, &detail::RowPlacement::scatter);
  }

  /// The reverse. Only rank 0 gets rows.
  template <detail::ExecutionSpace Exec, detail::AnyView View>
  auto gather(const Exec& exec, const View& owned) const {
    return move(exec, owned, true, &detail::RowPlacement::gather);
  }

  // The same on the default instance.
  template <class Matrix>
  auto my_rows(const Matrix& A) const {
    return my_rows(typename Matrix::execution_space(), A);
  }
  template <class Matrix>
  auto distribute(const Matrix& A) const {
    return distribute(typename Matrix::execution_space(), A);
  }
  template <detail::AnyView View>
  auto scatter(const View& whole) const {
    return scatter(typename View::execution_space(), whole);
  }
  template <detail::AnyView View>
  auto gather(const View& owned) const {
    return gather(typename View::execution_space(), owned);
  }

 private:
  const detail::RowPlacement& state() const {
    if (!state_) detail::fail("Partition", "the partition is default-constructed");
    return *state_;
  }

  template <class Exec, class Matrix>
  static detail::HostPattern pattern_on_first(const Exec& exec, const detail::Ranks& ranks, const Matrix& A) {
    const auto on_host = [&](const auto& indices) {
      return detail::downloaded(exec, detail::converted<Index, Exec>(exec, "Nonzero::Partition", indices));
    };
    detail::HostPattern pattern;
    detail::together(&ranks, [&] {
      if (ranks.rank() == 0)
        pattern = {Index(A.rows()), Index(A.cols()), on_host(A.row_offsets()), on_host(A.columns())};
    });
    return pattern;
  }

  template <class Exec, class View, class Move>
  auto move(const Exec& exec, const View& view, bool gives, Move how) const {
    const detail::RowPlacement& s = state();
    detail::HostTable table;
    detail::together(&s.ranks, [&] { table = gives ? detail::table_of(exec, view) : table; });
    table = (s.*how)(table, sizeof(detail::value_t<View>));
    decltype(detail::view_like<View>(table)) result;
    detail::together(&s.ranks, [&] {
      result = detail::view_like<View>(table);
      detail::unpack(exec, table, result);
    });
    return result;
  }

  std::shared_ptr<const detail::RowPlacement> state_;
};

}  // namespace nonzero

// Cutting the tests' plain lists among the ranks.
#pragma once

#include <nonzero/mpi.hpp>

#include "support/solving.hpp"

namespace test {

inline int my_rank() { return nonzero::detail::RanksOf("test", MPI_COMM_WORLD).rank(); }
inline int rank_count() { return nonzero::detail::RanksOf("test", MPI_COMM_WORLD).size(); }
inline bool is_last_rank() { return my_rank() == rank_count() - 1; }

/// The first of `count` things that a rank owns. With more ranks than things, some own none.
inline int start_of(int count, int rank = my_rank()) { return count * rank / rank_count(); }
inline int share_of(int count) { return start_of(count, my_rank() + 1) - start_of(count); }
inline int owner_of(int count, int i) { return ((i + 1) * rank_count() - 1) / count; }

inline Numbers mine(const Numbers& all) {
  const auto first = all.begin() + start_of(static_cast<int>(all.size()));
  return {first, first + share_of(static_cast<int>(all.size()))};
}

/// From every rank's part, in the order of the ranks.
inline Numbers joined(const Numbers& own) {
  const auto starts = nonzero::detail::RanksOf("test", MPI_COMM_WORLD).starts(std::ssize(own));
  Numbers all(starts.back());
  std::copy(own.begin(), own.end(), all.begin() + starts[my_rank()]);
  nonzero::detail::RanksOf("test", MPI_COMM_WORLD)
      .sum(reinterpret_cast<double*>(all.data()), 2 * static_cast<int>(all.size()));
  return all;
}

template <class Scalar = double>
nonzero::CrsMatrix<Scalar, Device, std::int64_t> rows_between(const Model& whole, int first, int end) {
  Model rows{end - first, whole.cols};
  for (const Entry& e : whole.entries) {
    if (e.row >= first && e.row < end) rows.entries.push_back({e.row - first, e.column, e.value});
  }
  return to_matrix<Scalar, Device, std::int64_t>(rows);
}

template <class Scalar = double>
nonzero::CrsMatrix<Scalar, Device, std::int64_t> my_rows(const Model& whole) {
  return rows_between<Scalar>(whole, start_of(whole.rows), start_of(whole.rows, my_rank() + 1));
}

template <class Scalar = double>
nonzero::DistributedMatrix<Scalar> distributed(const Model& whole) {
  return {MPI_COMM_WORLD, my_rows<Scalar>(whole), {.owned_cols = share_of(whole.cols)}};
}

}  // namespace test

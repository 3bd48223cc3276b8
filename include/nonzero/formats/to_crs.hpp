// From every format to CRS. Each gives an independent matrix in the same space, complete on return.
#pragma once

#include <nonzero/formats/bsr_matrix.hpp>
#include <nonzero/formats/detail/sum_plan.hpp>
#include <nonzero/formats/hyb_matrix.hpp>
#include <nonzero/formats/sellp_matrix.hpp>

namespace nonzero {
namespace detail {

template <class Scalar, class Space, class Ordinal, class Offset, class Exec, class RowView>
CrsMatrix<Scalar, Space, Ordinal, Offset> collect_rows(const Exec& exec, const RowView& a) {
  const auto rows = static_cast<Index>(a.rows);
  const auto offsets = allocate<Offset, Space>("Nonzero::row_offsets", rows + 1);
  for_each(
      "Nonzero::to_crs::count", exec, rows, NONZERO_LAMBDA(Index i) {
        Offset count = 0;
        a.visit_row(i, [&](Index, const Scalar&) { ++count; });
        offsets(i) = count;
      });
  const Index entries = counts_to_offsets(exec, offsets);
  require_fits<Offset>("to_crs", "the number of entries", entries);
  const auto columns = allocate<Ordinal, Space>("Nonzero::columns", entries);
  const auto values = allocate<Scalar, Space>("Nonzero::values", entries);
  for_each(
      "Nonzero::to_crs::fill", exec, rows, NONZERO_LAMBDA(Index i) {
        Offset next = offsets(i);
        a.visit_row(i, [&](Index column, const Scalar& value) {
          columns(next) = static_cast<Ordinal>(column);
          values(next++) = value;
        });
      });
  wait_for(exec);
  return {unchecked, rows, Index(a.cols), offsets, columns, values};
}

/// The rows of the sum of two matrices.
template <class First, class Second>
struct BothViews {
  Index rows, cols;
  First first;
  Second second;

  template <class Visit>
  KOKKOS_FUNCTION void visit_row(Index i, const Visit& visit) const {
    first.visit_row(i, visit);
    second.visit_row(i, visit);
  }
};

}  // namespace detail

/// From CRS, ELL, SELL-P or BSR: each row's entries in their order, with stored zeros and without padding.
template <template <class, class, class, class> class Format, class Scalar, class Space, class Ordinal, class Offset>
CrsMatrix<Scalar, Space, Ordinal, Offset> to_crs(const typename Space::execution_space& exec,
                                                 const Format<Scalar, Space, Ordinal, Offset>& A) {
  return detail::collect_rows<Scalar, Space, Ordinal, Offset>(exec, A.view());
}

/// Sorted, with repeats summed in the order listed.
template <class Scalar, class Space, class Ordinal, class Offset>
CrsMatrix<Scalar, Space, Ordinal, Offset> to_crs(const typename Space::execution_space& exec,
                                                 const CooMatrix<Scalar, Space, Ordinal, Offset>& A) {
  using detail::Index;
  return detail::sum_triplets<Space, Offset>(exec, Index(A.rows()), Index(A.cols()), Index(A.nnz()),
                                             A.row_indices().data(), A.columns().data(), A.values().data());
}

/// Each row's ELL entries, then its COO ones.
template <class Scalar, class Space, class Ordinal, class Offset>
CrsMatrix<Scalar, Space, Ordinal, Offset> to_crs(const typename Space::execution_space& exec,
                                                 const HybMatrix<Scalar, Space, Ordinal, Offset>& A) {
  const auto rest = to_crs(exec, A.coo());
  const detail::BothViews<decltype(A.ell().view()), decltype(rest.view())> both{
      detail::Index(A.rows()), detail::Index(A.cols()), A.ell().view(), rest.view()};
  return detail::collect_rows<Scalar, Space, Ordinal, Offset>(exec, both);
}

template <detail::StorageFormat Matrix>
auto to_crs(const Matrix& A) {
  return to_crs(typename Matrix::execution_space(), A);
}

}  // namespace nonzero

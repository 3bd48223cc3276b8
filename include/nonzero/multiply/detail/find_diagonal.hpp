// What a solver reads of a matrix's entries: the diagonal, and on which sides of it there are others.
#pragma once

#include <nonzero/core/detail/linear_map.hpp>
#include <nonzero/core/detail/sums.hpp>
#include <nonzero/formats/hyb_matrix.hpp>
#include <nonzero/multiply/detail/crs_arrays.hpp>

namespace nonzero::detail {

/// Of a view that has `visit_row`. Waits for `exec`.
template <class Exec, class RowView, class Scalar>
Sides diagonal_of_rows(const Exec& exec, const RowView& a, Scalar* diagonal) {
  return sum_over<Sides>(
      "Nonzero::find_diagonal", exec, nullptr, Index(a.rows), NONZERO_LAMBDA(Index i, Sides & sides) {
        Scalar sum = 0;
        bool below = false, above = false;
        a.visit_row(i, [&](Index j, const auto& value) {
          if (j == i) sum += Scalar(value);
          if (j < i && !below) below = magnitude(value) != 0;
          if (j > i && !above) above = magnitude(value) != 0;
        });
        diagonal[i] = sum;
        sides.below += below ? 1 : 0;
        sides.above += above ? 1 : 0;
      });
}

/// The same for CRS. As a rule a few rows show both sides, and then no other value is read than the diagonal ones.
template <class Exec, class Offset, class Ordinal, class Values, class Scalar>
Sides diagonal_of_crs(const Exec& exec, const CrsArrays<Offset, Ordinal, Values>& a, Scalar* diagonal) {
  const Index samples = a.entries == 0 ? 0 : 32;
  const auto sampled = sum_over<Sides>(
      "Nonzero::find_diagonal", exec, nullptr, samples, NONZERO_LAMBDA(Index sample, Sides & sides) {
        const Index i = a.rows * sample / samples, begin = a.offsets[i], end = a.offsets[i + 1];
        if (begin == end) return;
        sides.below += Index(a.columns[begin]) < i && magnitude(a.values[begin]) != 0 ? 1 : 0;
        sides.above += Index(a.columns[end - 1]) > i && magnitude(a.values[end - 1]) != 0 ? 1 : 0;
      });
  if (sampled.below == 0 || sampled.above == 0) return diagonal_of_rows(exec, a, diagonal);
  fill(exec, diagonal, a.rows, Scalar(0));
  for_each_entry(
      "Nonzero::find_diagonal", exec, Array<const Offset, Exec>(a.offsets, a.rows + 1), a.entries,
      NONZERO_LAMBDA(Index i, Index e) {
        if (Index(a.columns[e]) == i) add_atomically(diagonal[i], Scalar(a.values[e]));
      });
  wait_for(exec);
  return sampled;
}

/// Adds those of a CooMatrix to `diagonal`. Waits for `exec`.
template <class Exec, class Coo, class Scalar>
Sides add_diagonal_of_triplets(const Exec& exec, const Coo& A, Scalar* diagonal) {
  const auto *const rows = A.row_indices().data(), *const columns = A.columns().data();
  const auto* const values = A.values().data();
  return sum_over<Sides>(
      "Nonzero::find_diagonal", exec, nullptr, Index(A.nnz()), NONZERO_LAMBDA(Index e, Sides & sides) {
        if (rows[e] == columns[e]) {
          add_atomically(diagonal[rows[e]], Scalar(values[e]));
        } else if (magnitude(values[e]) != 0) {
          (columns[e] < rows[e] ? sides.below : sides.above) += 1;
        }
      });
}

/// As `LinearMap::find_diagonal`, for the storage formats. Any other type gives nothing.
template <class Exec, class Matrix, class Scalar>
std::optional<Sides> diagonal_of_format([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Matrix& A,
                                        [[maybe_unused]] Scalar* diagonal) {
  if constexpr (requires { A.row_indices(); }) {
    fill(exec, diagonal, Index(A.rows()), Scalar(0));
    return add_diagonal_of_triplets(exec, A, diagonal);
  } else if constexpr (requires { A.coo(); }) {
    const Sides first = diagonal_of_rows(exec, A.ell().view(), diagonal);
    const Sides rest = add_diagonal_of_triplets(exec, A.coo(), diagonal);
    return Sides{first.below + rest.below, first.above + rest.above};
  } else if constexpr (requires { arrays_of(A); }) {
    return diagonal_of_crs(exec, arrays_of(A), diagonal);
  } else if constexpr (StorageFormat<Matrix>) {
    return diagonal_of_rows(exec, A.view(), diagonal);
  } else {
    return std::nullopt;
  }
}

}  // namespace nonzero::detail

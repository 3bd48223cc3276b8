// New matrices from old ones: submatrices, products, and the whole of a triangle. Their rows are sorted, with repeated
// columns summed. mpi/algebra.hpp has the same across ranks.
#pragma once

#include <nonzero/formats/detail/algebra.hpp>

namespace nonzero {
namespace detail {

template <class Matrix, class Exec, class Scalar>
Matrix with_indices_of(const Exec& exec, const char* function, const CrsMatrix<Scalar, Exec, Index, Index>& C) {
  using Space = typename Matrix::device_type;
  require_fits<typename Matrix::ordinal_type>(function, "the number of rows or columns", larger(C.rows(), C.cols()));
  require_fits<typename Matrix::offset_type>(function, "the number of entries", C.nnz());
  const Matrix result(unchecked, C.rows(), C.cols(),
                      converted<typename Matrix::offset_type, Space>(exec, "Nonzero::row_offsets", C.row_offsets()),
                      converted<typename Matrix::ordinal_type, Space>(exec, "Nonzero::columns", C.columns()),
                      converted<Scalar, Space>(exec, "Nonzero::values", C.values()));
  wait_for(exec);
  return result;
}

}  // namespace detail

/// Its entry (i, j) is A's (`rows(i)`, `columns(j)`). Both may have any order, and rows may repeat.
template <class Scalar, class Space, class Ordinal, class Offset, detail::AnyView Rows, detail::AnyView Cols>
CrsMatrix<Scalar, Space, Ordinal, Offset> submatrix(const typename Space::execution_space& exec,
                                                    const CrsMatrix<Scalar, Space, Ordinal, Offset>& A,
                                                    const Rows& rows, const Cols& columns) {
  using Exec = typename Space::execution_space;
  static_assert(detail::require_compiled<Scalar, Exec>());
  const auto S =
      detail::Algebra<Scalar, Exec>::submatrix(exec, nullptr, {detail::compiled_entries<Scalar>(exec, A)},
                                               detail::index_list(exec, rows), detail::index_list(exec, columns));
  return detail::with_indices_of<CrsMatrix<Scalar, Space, Ordinal, Offset>>(exec, "submatrix", S.rows);
}
template <detail::StorageFormat Crs, detail::AnyView Rows, detail::AnyView Cols>
auto submatrix(const Crs& A, const Rows& rows, const Cols& columns) {
  return submatrix(typename Crs::execution_space(), A, rows, columns);
}

/// A B, summed in double precision, with the same bits every time. An entry whose terms cancel stays.
template <class Scalar, class Space, class Ordinal, class Offset, class OtherSpace, class OtherOrdinal,
          class OtherOffset>
CrsMatrix<Scalar, Space, Ordinal, Offset> matrix_product(
    const typename Space::execution_space& exec, const CrsMatrix<Scalar, Space, Ordinal, Offset>& A,
    const CrsMatrix<Scalar, OtherSpace, OtherOrdinal, OtherOffset>& B) {
  using Exec = typename Space::execution_space;
  static_assert(detail::require_compiled<Scalar, Exec>());
  const auto C = detail::Algebra<Scalar, Exec>::product(exec, nullptr, {detail::compiled_entries<Scalar>(exec, A)},
                                                        {detail::compiled_entries<Scalar>(exec, B)});
  return detail::with_indices_of<CrsMatrix<Scalar, Space, Ordinal, Offset>>(exec, "matrix_product", C.rows);
}
template <detail::StorageFormat Left, detail::StorageFormat Right>
auto matrix_product(const Left& A, const Right& B) {
  return matrix_product(typename Left::execution_space(), A, B);
}

/// The symmetric matrix of which U is the upper or the lower half, with the diagonal. Stored zeros may lie on either
/// side.
template <class Scalar, class Space, class Ordinal, class Offset>
CrsMatrix<Scalar, Space, Ordinal, Offset> from_triangle(const typename Space::execution_space& exec,
                                                        const CrsMatrix<Scalar, Space, Ordinal, Offset>& U,
                                                        const TriangleOptions& options = {}) {
  using Exec = typename Space::execution_space;
  static_assert(detail::require_compiled<Scalar, Exec>());
  const auto S =
      detail::Algebra<Scalar, Exec>::from_triangle(exec, nullptr, {detail::compiled_entries<Scalar>(exec, U)}, options);
  return detail::with_indices_of<CrsMatrix<Scalar, Space, Ordinal, Offset>>(exec, "from_triangle", S.rows);
}
template <detail::StorageFormat Crs>
auto from_triangle(const Crs& U, const TriangleOptions& options = {}) {
  return from_triangle(typename Crs::execution_space(), U, options);
}

}  // namespace nonzero

// Between Nonzero's CrsMatrix and Kokkos Kernels', sharing the arrays. Link Kokkos::kokkoskernels to use it.
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <nonzero/formats/crs_matrix.hpp>

namespace nonzero {

/// If A's columns were given as a View of const, A must outlive the result.
template <class Scalar, class Space, class Ordinal, class Offset>
KokkosSparse::CrsMatrix<Scalar, Ordinal, detail::device_t<Space>, void, Offset> to_kokkos_kernels(
    const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) {
  return {"Nonzero::to_kokkos_kernels", A.rows(), A.cols(), A.nnz(), A.values(), A.row_offsets(),
          writable_columns_of(A)};
}

/// Checks the indices. The result has the matrix's own offset type, which differs between builds of Kokkos Kernels.
template <detail::ExecutionSpace Exec, class Matrix>
auto from_kokkos_kernels(const Exec& exec, const Matrix& A) {
  using Space = detail::space_of_t<Matrix, Exec>;
  return CrsMatrix<typename Matrix::non_const_value_type, Space, typename Matrix::non_const_ordinal_type,
                   typename Matrix::non_const_size_type>(exec, A.numRows(), A.numCols(), A.graph.row_map,
                                                         A.graph.entries, A.values);
}

template <class Matrix>
auto from_kokkos_kernels(const Matrix& A) {
  return from_kokkos_kernels(typename Matrix::execution_space(), A);
}

}  // namespace nonzero

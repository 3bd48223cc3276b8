// A CRS matrix as the portable kernels read it.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>

namespace nonzero::detail {

/// `Values` is a pointer, or anything else that an entry can index.
template <class Offset, class Ordinal, class Values>
struct CrsArrays {
  Index rows, cols, entries;
  const Offset* offsets;
  const Ordinal* columns;
  Values values;

  template <class Visit>
  KOKKOS_FUNCTION void visit_row(Index i, const Visit& visit) const {
    for (Index e = offsets[i]; e < Index(offsets[i + 1]); ++e) visit(Index(columns[e]), values[e]);
  }
};

template <class Scalar, class Space, class Ordinal, class Offset>
CrsArrays<Offset, Ordinal, const Scalar*> arrays_of(const CrsMatrix<Scalar, Space, Ordinal, Offset>& A) {
  const auto a = A.view();
  return {Index(a.rows), Index(a.cols), Index(A.nnz()), a.row_offsets, a.columns, a.values};
}

}  // namespace nonzero::detail

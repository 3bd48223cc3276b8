// A Tpetra matrix as a DistributedMatrix.
#pragma once

#include "trilinos/maps.hpp"

namespace nonzero::detail {

/// The map whose entries a rank's rows are. By the domain map, a row and a column of one number have one global index,
/// so that the diagonal is where a preconditioner looks for it.
enum class RowsBy { range_map, domain_map };

template <class Scalar>
struct CopyOfTpetra {
  MatrixOfTpetra<Scalar> matrix;
  int block_size;  // 1 for a CrsMatrix
};

/// Collective. It fails on all ranks or on none.
template <class Scalar>
CopyOfTpetra<Scalar> copy_of_tpetra(const char* function, const Tpetra::Operator<Scalar>* A, RowsBy rows_by);

}  // namespace nonzero::detail

// A Mat as a DistributedMatrix. PETSc's AIJ has the same two blocks on each rank.
#pragma once

#include <petscmat.h>

#include <nonzero/mpi/distributed_matrix.hpp>

#include "petsc/arrays.hpp"

namespace nonzero::petsc {

/// Also of a type that derives from one of these.
inline bool has_type(Mat A, std::initializer_list<MatType> types) {
  return std::ranges::any_of(types, [&](MatType type) {
    PetscBool same = PETSC_FALSE, derived = PETSC_FALSE;
    check(PetscObjectTypeCompare(as_object(A), type, &same));
    check(PetscObjectBaseTypeCompare(as_object(A), type, &derived));
    return same || derived;
  });
}

inline void require_entries(Mat A) {
  MatType type = nullptr;
  PetscBool has_rows = PETSC_FALSE, is_assembled = PETSC_FALSE;
  check(MatGetType(A, &type));
  check(MatHasOperation(A, MATOP_GET_ROW, &has_rows));
  check(MatAssembled(A, &is_assembled));
  if (!has_rows && !has_type(A, {MATNEST, MATIS})) {
    detail::fail(pc_name, "a matrix of type ", type,
                 " has no entries; give KSPSetOperators an assembled one as its second matrix");
  }
  if (!is_assembled) detail::fail(pc_name, "the matrix is not assembled; call MatAssemblyBegin and MatAssemblyEnd");
}

using HeldMat = std::shared_ptr<std::remove_pointer_t<Mat>>;

/// The matrix itself if it is AIJ, and else a copy that is.
inline HeldMat as_aij(Mat A) {
  Mat aij = A;
  if (has_type(A, {MATSEQAIJ, MATMPIAIJ})) {
    check(PetscObjectReference(as_object(A)));
  } else {
    check(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &aij));
  }
  return {aij, [](Mat held) { (void)MatDestroy(&held); }};
}

/// A rank's rows, as sequential AIJ matrices.
struct Blocks {
  HeldMat local, ghost;  // a sequential matrix has no ghost
  std::vector<Index> ghost_columns;
};

/// Collective.
inline Blocks blocks_of(Mat A) {
  Mat local = nullptr, ghost = nullptr;
  const PetscInt* nodes = nullptr;
  PetscInt dofs = 1, columns = 0;
  HeldMat aij;
  if (has_type(A, {MATMPIBAIJ})) {
    // MatConvert would take it apart and assemble it again, which to every PC means new values.
    check(MatMPIBAIJGetSeqBAIJ(A, &local, &ghost, &nodes));
    check(MatGetBlockSize(A, &dofs));
  } else {
    aij = as_aij(A);
    if (!has_type(aij.get(), {MATMPIAIJ})) return {aij, nullptr, {}};
    check(MatMPIAIJGetSeqAIJ(aij.get(), &local, &ghost, &nodes));
  }
  Blocks blocks{as_aij(local), as_aij(ghost), {}};
  check(MatGetSize(ghost, nullptr, &columns));
  for (PetscInt k = 0; k < columns; ++k) blocks.ghost_columns.push_back(Index(nodes[k / dofs]) * dofs + k % dofs);
  return blocks;
}

/// Whether its arrays can be on a GPU that Kokkos runs on. PETSc gives out no indices of 64 bits there.
inline bool is_on_gpu([[maybe_unused]] const Blocks& A) {
#if defined(KOKKOS_ENABLE_CUDA) && !defined(PETSC_USE_64BIT_INDICES)
  return has_type(A.local.get(), {MATSEQAIJCUSPARSE, MATSEQAIJKOKKOS});
#else
  return false;
#endif
}

/// PETSc may change or free a matrix while it keeps the preconditioner. So values are `shared` only for a set-up that
/// copies what it needs, and the pattern, which any may keep, never is.
enum class Values { shared, copied };

template <class Exec>
CrsMatrix<Scalar, Exec> crs_of(const Exec& exec, Mat A, Values mode) {
  PetscInt rows = 0, cols = 0;
  const PetscInt *offsets = nullptr, *columns = nullptr;
  PetscBool done = PETSC_FALSE;
  check(MatGetSize(A, &rows, &cols));
  check(MatGetRowIJ(A, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
  const Index count = offsets[rows];
  detail::require_fits<int>(pc_name, "the number of entries on one rank", count);

  const PetscScalar* values = nullptr;
  const PetscInt* columns_near_values = columns;
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  if constexpr (detail::on_host<Exec>) {
    check(MatSeqAIJGetArrayRead(A, &values));
  } else if (count > 0) {
    const PetscInt* without_empty_rows = nullptr;
    check(MatSeqAIJGetCSRAndMemType(A, &without_empty_rows, &columns_near_values, const_cast<PetscScalar**>(&values),
                                    &memory));
    detail::wait_for_all();  // for PETSc's stream
  }
  const auto own_copy = [&](const PetscInt* indices, Index length, PetscMemType where) {
    return detail::converted<int, Exec>(exec, "Nonzero::petsc::pattern", within_reach(exec, indices, length, where));
  };
  auto taken = within_reach(exec, reinterpret_cast<const Scalar*>(values), count, memory);
  if (mode == Values::copied) taken = detail::copied<Exec>(exec, "Nonzero::petsc::values", taken);
  const CrsMatrix<Scalar, Exec> block(exec, unchecked, rows, cols, own_copy(offsets, rows + 1, PETSC_MEMTYPE_HOST),
                                      own_copy(columns_near_values, count, memory), taken);
  detail::wait_for(exec);

  if constexpr (detail::on_host<Exec>) check(MatSeqAIJRestoreArrayRead(A, &values));
  check(MatRestoreRowIJ(A, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
  return block;
}

/// Collective.
template <class Exec>
DistributedMatrix<Scalar, Exec> distributed(const Exec& exec, const detail::RanksOf& ranks, const Blocks& A,
                                            Values mode) {
  CrsMatrix<Scalar, Exec> local, ghost;
  detail::together(&ranks, [&] {
    local = crs_of(exec, A.local.get(), mode);
    if (A.ghost) ghost = crs_of(exec, A.ghost.get(), mode);
  });
  return {exec, ranks.comm(), local, ghost, A.ghost_columns};
}

}  // namespace nonzero::petsc

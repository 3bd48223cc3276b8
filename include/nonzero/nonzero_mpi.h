/* The C interface for a matrix across ranks. Every call on such a matrix, or on a solver of it, is collective, but for
 * the queries and nz_solver_set_monitor. */
#ifndef NONZERO_MPI_H
#define NONZERO_MPI_H

#include <mpi.h>
#include <nonzero/nonzero.h>

/* The handle that nz_matrix_from_rows takes. MPI would abort if it were asked while it is not running. */
static inline int nz_comm(MPI_Comm comm) {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended ? (int)MPI_Comm_c2f(comm) : 0;
}

/* This rank's rows as CSR, with global columns. Ranks own consecutive rows in their order. rows and cols are the
 * lengths of y and x on this rank. The arrays are always copied. */
static inline nz_status nz_matrix_from_rows_d(nz_matrix** A, MPI_Comm comm, int64_t rows, int64_t cols,
                                              const int64_t* offsets, const int64_t* columns, const double* values,
                                              int base, nz_memory memory) {
  const nz_array o = {offsets, NZ_ANY_LENGTH, 1, NZ_INT64, memory}, c = {columns, NZ_ANY_LENGTH, 1, NZ_INT64, memory};
  return nz_matrix_from_rows(A, nz_comm(comm), rows, cols, o, c, nz_array_d(values, NZ_ANY_LENGTH, memory), base);
}

static inline nz_status nz_matrix_from_rows_s(nz_matrix** A, MPI_Comm comm, int64_t rows, int64_t cols,
                                              const int64_t* offsets, const int64_t* columns, const float* values,
                                              int base, nz_memory memory) {
  const nz_array o = {offsets, NZ_ANY_LENGTH, 1, NZ_INT64, memory}, c = {columns, NZ_ANY_LENGTH, 1, NZ_INT64, memory};
  return nz_matrix_from_rows(A, nz_comm(comm), rows, cols, o, c, nz_array_s(values, NZ_ANY_LENGTH, memory), base);
}

#endif

/* The C interface across ranks. Each owns one row of a matrix of ones, so each element of A x is the sum of x. */
#include <nonzero/nonzero_mpi.h>

#include "expect.h"

enum { most_ranks = 8 };

int main(int argc, char** argv) {
  int rank = 0, ranks = 0, provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > most_ranks) MPI_Abort(MPI_COMM_WORLD, 1);
  OK(nz_initialize());

  const int64_t offsets[] = {0, ranks}, columns[most_ranks] = {0, 1, 2, 3, 4, 5, 6, 7};
  const double ones[most_ranks] = {1, 1, 1, 1, 1, 1, 1, 1}, x = rank + 1, sum = ranks * (ranks + 1) / 2.0;
  const nz_array o = {offsets, 2, 1, NZ_INT64, NZ_HOST}, c = {columns, ranks, 1, NZ_INT64, NZ_HOST};
  double y = 0;
  nz_matrix *A = NULL, *B = NULL;
  OK(nz_matrix_from_rows_d(&A, MPI_COMM_WORLD, 1, 1, offsets, columns, ones, 0, NZ_HOST));
  OK(nz_matrix_from_rows(&B, nz_comm(MPI_COMM_WORLD), 1, 1, o, c, nz_array_d(ones, ranks, NZ_HOST), 0));
  OK(nz_multiply_d(A, NZ_OP_NONE, 1, &x, 0, &y, NZ_HOST));
  OK(nz_multiply_d(B, NZ_OP_NONE, 1, &x, 1, &y, NZ_HOST));
  EXPECT(near(y, 2 * sum));

  if (RELEASED_HAS_FLOAT) {
    const float narrow_ones[most_ranks] = {1, 1, 1, 1, 1, 1, 1, 1}, narrow_x = (float)x;
    float narrow_y = 0;
    nz_matrix* F = NULL;
    OK(nz_matrix_from_rows_s(&F, MPI_COMM_WORLD, 1, 1, offsets, columns, narrow_ones, 0, NZ_HOST));
    OK(nz_multiply_s(F, NZ_OP_NONE, 1, &narrow_x, 0, &narrow_y, NZ_HOST));
    EXPECT(near(narrow_y, sum));
  } else {
    puts("skipped: NONZERO_SCALARS leaves out float");
  }
  OK(nz_finalize());
  MPI_Finalize();
  return failures > 0;
}

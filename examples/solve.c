/* Loads a matrix once, multiplies by it, and solves with it.
 *   cc solve.c $(pkg-config --cflags --libs nonzero) */
#include <nonzero.h>
#include <stdio.h>
#include <stdlib.h>

static void check(nz_status status) {
  if (status == NZ_SUCCESS) return;
  fprintf(stderr, "%s\n", nz_last_error());
  exit(1);
}

int main(void) {
  const int32_t offsets[] = {0, 2, 5, 7}, columns[] = {0, 1, 0, 1, 2, 1, 2};
  const double values[] = {2, -1, -1, 2, -1, -1, 2}, x[] = {1, 2, 3};
  double b[3], solution[] = {0, 0, 0};
  nz_matrix* A = NULL;
  nz_solver* cg = NULL;
  nz_result result;

  check(nz_initialize());
  check(nz_matrix_from_csr_d(&A, 3, 3, offsets, columns, values, 0, NZ_HOST));
  check(nz_matrix_tune(A, NULL));
  check(nz_multiply_d(A, NZ_OP_NONE, 1, x, 0, b, NZ_HOST));

  check(nz_solver_create(&cg, A, "cg", "jacobi"));
  check(nz_solver_set(cg, "rtol", 1e-10));
  check(nz_solve_d(cg, b, solution, NZ_HOST, &result));
  printf("x = %g %g %g after %d iterations\n", solution[0], solution[1], solution[2], result.iterations);
  check(nz_finalize());
  return result.status != NZ_CONVERGED;
}

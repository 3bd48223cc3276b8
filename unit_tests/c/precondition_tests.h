/* A solver's preconditioner alone, as the application's own method applies it. */
#ifndef PRECONDITION_TESTS_H
#define PRECONDITION_TESTS_H

#include "expect.h"

/* ILU is exact for a tridiagonal matrix. */
static void the_preconditioner_alone_follows_its_matrix(void) {
  const double lopsided[] = {2, 1, -3, 4, 1, 2, 5}, r[] = {0, 0, 4};
  double z[] = {NAN, NAN, NAN}, spaced[] = {4, 7, 8, 7, 19}, of_transpose[] = {-4, 15, 17};
  const nz_array Z = nz_array_d(z, 3, NZ_HOST), every_other = {spaced, 3, 2, NZ_DOUBLE, NZ_HOST};
  nz_matrix* A = tridiagonal();
  nz_solver* solver = NULL;
  nz_vector* v = NULL;
  OK(nz_solver_create(&solver, A, "gmres", "ilu"));
  OK(nz_solver_precondition(solver, nz_array_d(r, 3, NZ_HOST), Z));
  EXPECT(is(z, 1, 2, 3) && reports(solver, "ILU"));

  OK(nz_matrix_update_values_d(A, lopsided, NZ_HOST));
  OK(nz_solver_precondition(solver, every_other, every_other));
  EXPECT(is(spaced, 1, 7, 2) && is(spaced + 2, 2, 7, 3));
  OK(nz_vector_create(&v, NZ_DOUBLE, 3));
  OK(nz_copy(nz_array_d(of_transpose, 3, NZ_HOST), nz_array_of(v)));
  OK(nz_solver_precondition_transposed(solver, nz_array_of(v), nz_array_of(v)));
  OK(nz_copy(nz_array_of(v), nz_array_d(of_transpose, 3, NZ_HOST)));
  EXPECT(is(of_transpose, 1, 2, 3));

  REFUSED(nz_solver_precondition(solver, nz_array_d(r, 2, NZ_HOST), Z), NZ_INVALID_ARGUMENT, "r has 2 elements");
  REFUSED(nz_solver_precondition(solver, nz_array_d(spaced, 3, NZ_HOST), every_other), NZ_INVALID_ARGUMENT, "overlap");
  REFUSED(nz_solver_precondition(NULL, Z, Z), NZ_INVALID_HANDLE, "solver");
  EXPECT(is(z, 1, 2, 3));
}

static void minres_gets_the_symmetric_form_of_a_saddle_point(void) {
  const double saddle[] = {2, -1, -1, 2, 1, 1, 0};
  nz_matrix* A = NULL;
  OK(nz_matrix_from_csr_d(&A, 3, 3, offsets, columns, saddle, 0, NZ_HOST));
  for (int symmetric = 0; symmetric < 2; ++symmetric) {
    double z[3], transposed[3];
    nz_solver* solver = NULL;
    OK(nz_solver_create(&solver, A, symmetric ? "minres" : "gmres", "saddle-point"));
    OK(nz_solver_precondition(solver, nz_array_d(x, 3, NZ_HOST), nz_array_d(z, 3, NZ_HOST)));
    OK(nz_solver_precondition_transposed(solver, nz_array_d(x, 3, NZ_HOST), nz_array_d(transposed, 3, NZ_HOST)));
    EXPECT(fabs(z[0] + 2 * z[1] + 3 * z[2] - transposed[0] - 2 * transposed[1] - 3 * transposed[2]) < 1e-7);
    EXPECT(is(z, transposed[0], transposed[1], transposed[2]) == symmetric);
  }
}

enum { LINKS = 9000 };

/* The chain is long enough for a CPU's solve to run the cycle on vectors of float. */
static void multigrid_alone_is_linear_even_after_a_solve(void) {
  static int32_t i[3 * LINKS], j[3 * LINKS];
  static double a[3 * LINKS], r[LINKS], z[LINKS], third[LINKS];
  int entries = 0;
  double error = 0;
  nz_matrix* A = NULL;
  nz_solver* solver = NULL;
  nz_result result;
  for (int p = 0; p < LINKS; ++p) {
    for (int q = p > 0 ? p - 1 : 0; q <= p + 1 && q < LINKS; ++q) {
      i[entries] = p;
      j[entries] = q;
      a[entries++] = p == q ? 2.01 : -1;
    }
    r[p] = sin(p);
    third[p] = r[p] / 3;
  }
  OK(nz_matrix_from_coo_d(&A, LINKS, LINKS, entries, i, j, a, 0, NZ_HOST));
  OK(nz_solver_create(&solver, A, "cg", "amg"));
  OK(nz_solve_d(solver, r, z, NZ_HOST, &result));
  OK(nz_solver_precondition(solver, nz_array_d(r, LINKS, NZ_HOST), nz_array_d(z, LINKS, NZ_HOST)));
  OK(nz_solver_precondition(solver, nz_array_d(third, LINKS, NZ_HOST), nz_array_d(third, LINKS, NZ_HOST)));
  for (int p = 0; p < LINKS; ++p) error = fmax(error, fabs(3 * third[p] - z[p]));
  EXPECT(error < 1e-12 && fabs(z[1]) > 0.1);
}

#endif

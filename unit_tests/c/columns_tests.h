/* The calls that take several vectors: load cases and modes. */
#ifndef COLUMNS_TESTS_H
#define COLUMNS_TESTS_H

#include "grid.h"

/* With two iterations, the second column is solved, as it has two eigenvectors, and the first is not. */
static void each_column_has_its_own_result(void) {
  const char* const methods[] = {"cg", "gmres", "minres"};
  const double b[] = {0, 0, 4, 1, 0, 1, 0, 0, 0};
  for (int m = 0; m < 3; ++m) {
    double u[] = {0, 0, 0, 0, 0, 0, 5, 5, 5};
    const nz_columns B = nz_columns_d(b, 3, 3, NZ_HOST), U = nz_columns_d(u, 3, 3, NZ_HOST);
    nz_solver* solver = NULL;
    nz_result r[3];
    OK(nz_solver_create(&solver, tridiagonal(), methods[m], "jacobi"));
    OK(nz_solver_set(solver, "max_iterations", 2));
    OK(nz_solve_columns(solver, B, U, r, 3));
    EXPECT(r[0].status == NZ_ITERATION_LIMIT && r[0].relative_residual > 0.1);
    EXPECT(r[1].status == NZ_CONVERGED && r[1].iterations == 2 && is(u + 3, 1, 1, 1));
    EXPECT(r[2].status == NZ_CONVERGED && r[2].iterations == 0 && is(u + 6, 0, 0, 0));
    OK(nz_solver_set(solver, "max_iterations", 10));
    OK(nz_solve_columns(solver, B, U, r, 3));
    EXPECT(r[0].status == NZ_CONVERGED && r[1].iterations == 0 && is(u, 1, 2, 3));
  }
}

static void columns_may_lie_in_any_way(void) {
  const double by_rows[] = {0, 1, 0, 0, 4, 1};
  const nz_columns B = {{by_rows, 3, 2, NZ_DOUBLE, NZ_HOST}, 2, 1};
  double u[] = {0, 0, 0, 7, 0, 0, 0, 7};
  nz_solver* solver = NULL;
  nz_vector* v = NULL;
  void* on_device = NULL;
  nz_result r[2];
  OK(nz_solver_create(&solver, tridiagonal(), "cg", "amg"));
  const nz_columns backwards = {nz_array_d(u + 4, 3, NZ_HOST), 2, -4};
  OK(nz_solve_columns(solver, B, backwards, r, 2));
  EXPECT(is(u + 4, 1, 2, 3) && is(u, 1, 1, 1) && u[3] == 7 && u[7] == 7);

  for (int step = 3; step <= 5; step += 2) {
    OK(nz_vector_create(&v, NZ_DOUBLE, 8));
    OK(nz_vector_data(v, &on_device));
    const nz_columns U = {nz_array_d(on_device, 3, NZ_DEVICE), 2, step};
    OK(nz_solve_columns(solver, B, U, r, 2));
    OK(nz_copy(nz_array_of(v), nz_array_d(u, 8, NZ_HOST)));
    EXPECT(is(u, 1, 2, 3) && is(u + step, 1, 1, 1));
  }
  OK(nz_solve_columns(solver, nz_columns_d(NULL, 3, 0, NZ_HOST), nz_columns_d(NULL, 3, 0, NZ_HOST), NULL, 0));
}

static void bad_columns_are_refused(void) {
  double u[9] = {7, 7, 7}, b[6] = {1};
  const nz_columns B = nz_columns_d(b, 3, 2, NZ_HOST), U = nz_columns_d(u, 3, 2, NZ_HOST);
  const nz_columns crowded = {nz_array_d(u, 3, NZ_HOST), 2, 2}, backwards = {nz_array_d(u + 6, 3, NZ_HOST), 2, -3};
  nz_solver* solver = NULL;
  nz_vector* v = NULL;
  nz_result r[2] = {{-1, -1, -1}, {-1, -1, -1}};
  OK(nz_solver_create(&solver, tridiagonal(), "cg", "none"));
  OK(nz_vector_create(&v, NZ_DOUBLE, 3));
  const nz_columns handle = {nz_array_of(v), 2, 3};
  REFUSED(nz_solve_columns(solver, B, U, r, 1), NZ_INVALID_ARGUMENT, "there are 1 results");
  REFUSED(nz_solve_columns(solver, B, U, NULL, 2), NZ_INVALID_ARGUMENT, "result is null");
  REFUSED(nz_solve_columns(solver, B, nz_columns_d(u, 3, 3, NZ_HOST), r, 2), NZ_INVALID_ARGUMENT, "x has 3");
  REFUSED(nz_solve_columns(solver, B, nz_columns_d(u, 2, 2, NZ_HOST), r, 2), NZ_INVALID_ARGUMENT, "x has 2 rows");
  REFUSED(nz_solve_columns(solver, nz_columns_d(b, 3, -1, NZ_HOST), U, r, 2), NZ_INVALID_ARGUMENT, "-1 columns");
  REFUSED(nz_solve_columns(solver, B, crowded, r, 2), NZ_INVALID_ARGUMENT, "columns of x overlap");
  REFUSED(nz_solve_columns(solver, backwards, U, r, 2), NZ_INVALID_ARGUMENT, "b and x overlap");
  REFUSED(nz_solve_columns(solver, B, handle, r, 2), NZ_INVALID_ARGUMENT, "nz_vector_data");
  REFUSED(nz_solve_modes(solver, NULL, U, nz_array_d(b, 3, NZ_HOST), r), NZ_INVALID_ARGUMENT, "eigenvalues has 3");
  REFUSED(nz_solve_modes(solver, NULL, U, nz_array_d(u + 5, 2, NZ_HOST), r), NZ_INVALID_ARGUMENT, "overlap");
  REFUSED(nz_solve_modes(solver, (nz_matrix*)v, U, nz_array_d(b, 2, NZ_HOST), r), NZ_INVALID_HANDLE, "M is a handle");
  EXPECT(is(u, 7, 7, 7) && is(b, 1, 0, 0) && r[0].status == -1);
}

static void a_grid_has_its_exact_modes(void) {
  enum { MODES = 4 };
  const double exact[] = {grid_eigenvalue(1, 1), grid_eigenvalue(1, 2), grid_eigenvalue(2, 1), grid_eigenvalue(2, 2)};
  double u[MODES * POINTS] = {0}, lambda[MODES] = {0};
  const nz_columns U = nz_columns_d(u, POINTS, MODES, NZ_HOST);
  const nz_array eigenvalues = nz_array_d(lambda, MODES, NZ_HOST);
  nz_solver* solver = NULL;
  nz_result result = {-1, -1, -1};
  OK(nz_solver_create(&solver, grid(NULL), "cg", "amg"));
  OK(nz_solver_set(solver, "coarse_rows", 20));
  OK(nz_solver_set(solver, "max_iterations", 1));
  if (nz_solve_modes(solver, NULL, U, eigenvalues, &result) != NZ_SUCCESS) {
    EXPECT(strstr(nz_last_error(), "needs LAPACK") != NULL && result.status == -1 && u[0] == 0 && lambda[0] == 0);
    printf("skipped: modes need LAPACK\n");
    return;
  }
  EXPECT(result.status == NZ_ITERATION_LIMIT && result.iterations == 1 && result.relative_residual > 1e-6);

  OK(nz_solver_set(solver, "max_iterations", 40)); /* too few without the preconditioner */
  OK(nz_solver_set(solver, "rtol", 1e-9));
  for (int mass = 1; mass <= 4; mass += 3) {
    memset(u, 0, sizeof u);
    OK(nz_solve_modes(solver, mass == 1 ? NULL : diagonal_matrix(POINTS, mass), U, eigenvalues, &result));
    EXPECT(result.status == NZ_CONVERGED && result.relative_residual <= 1e-9);
    double error = 0;
    for (int k = 0; k < MODES; ++k) error += fabs(lambda[k] * mass - exact[k]);
    for (int p = 0; p < POINTS; ++p) error += fabs(u[p] * copysign(sqrt(mass), u[0]) - first_mode(p));
    EXPECT(error < 1e-7);
  }
  REFUSED(nz_solve_modes(solver, tridiagonal(), U, eigenvalues, &result), NZ_INVALID_ARGUMENT, "M is 3 x 3");

  memset(u, 0, sizeof u);
  OK(nz_solver_set(solver, "max_iterations", 200));
  OK(nz_solver_set(solver, "near", 0.99 * exact[3]));
  OK(nz_solve_modes(solver, NULL, nz_columns_d(u, POINTS, 1, NZ_HOST), nz_array_d(lambda, 1, NZ_HOST), &result));
  EXPECT(result.status == NZ_CONVERGED && fabs(lambda[0] - exact[3]) < 1e-10);
}

#endif

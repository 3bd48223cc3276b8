/* Each option of a solver has its effect. */
#ifndef OPTIONS_TESTS_H
#define OPTIONS_TESTS_H

#include "grid.h"

/* The first mode is its own solution, divided by its eigenvalue. */
static int iterations_on_grid(nz_solver* solver, const double* signs) {
  double b[POINTS], u[POINTS] = {0}, error = 0;
  nz_result result = {0, 0, 0};
  for (int p = 0; p < POINTS; ++p) b[p] = first_mode(p) * (signs != NULL ? signs[p] : 1);
  OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
  for (int p = 0; p < POINTS; ++p) error += fabs(u[p] * grid_eigenvalue(1, 1) - b[p]);
  EXPECT(result.status == NZ_CONVERGED && error < 1e-6);
  return result.iterations;
}

static int iterations_on_tridiagonal(nz_solver* solver) {
  const double b[] = {0, 0, 4};
  double u[] = {0, 0, 0};
  nz_result result = {0, 0, 0};
  OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
  EXPECT(result.status == NZ_CONVERGED && is(u, 1, 2, 3));
  return result.iterations;
}

static void multigrid_takes_its_options(void) {
  nz_solver* solver = NULL;
  const char* report = NULL;
  OK(nz_solver_create(&solver, grid(NULL), "cg", "amg"));
  OK(nz_solver_report(solver, &report));
  EXPECT(report != NULL && *report == 0);
  EXPECT(iterations_on_grid(solver, NULL) <= 2 && reports(solver, "256 rows") && !reports(solver, "level 1"));

  OK(nz_solver_set(solver, "coarse_rows", 20));
  EXPECT(iterations_on_grid(solver, NULL) <= 15 && reports(solver, "level 1") && reports(solver, "of Chebyshev"));
  OK(nz_solver_set(solver, "smoother", NZ_L1_JACOBI));
  const int with_two_steps = iterations_on_grid(solver, NULL);
  EXPECT(reports(solver, "2 steps of l1-Jacobi"));
  OK(nz_solver_set(solver, "degree", 9));
  EXPECT(iterations_on_grid(solver, NULL) < with_two_steps && reports(solver, "9 steps"));

  REFUSED(nz_solver_set(solver, "smoother", 2), NZ_INVALID_ARGUMENT, "smoother is 2");
  REFUSED(nz_solver_set(solver, "degree", 0), NZ_INVALID_ARGUMENT, "degree is 0");
  REFUSED(nz_solver_set(solver, "coarse_rows", 60000), NZ_INVALID_ARGUMENT, "coarse_rows is 60000");
  REFUSED(nz_solver_set(solver, "coarse_row", 20), NZ_INVALID_ARGUMENT, "did you mean 'coarse_rows'?");
  REFUSED(nz_solver_set(solver, "near_null_space", 1), NZ_INVALID_ARGUMENT, "near_null_space takes no number");
  REFUSED(nz_solver_set(solver, "relaxation", NAN), NZ_INVALID_ARGUMENT, "not a number");
  REFUSED(nz_solver_report(solver, NULL), NZ_INVALID_ARGUMENT, "report is null");
  OK(nz_solver_set(solver, "block_size", 2));
  iterations_on_grid(solver, NULL);
  EXPECT(reports(solver, "in blocks of 2") && reports(solver, "9 steps of l1-Jacobi"));
}

static void options_follow_a_name(void) {
  const double b[] = {0, 0, 4};
  double u[] = {0, 0, 0};
  nz_solver* solver = NULL;
  nz_result result;
  OK(nz_solver_create(&solver, grid(NULL), "cg keep_preconditioner=1",
                      "amg coarse_rows=20 smoother=l1_jacobi degree=3"));
  iterations_on_grid(solver, NULL);
  EXPECT(reports(solver, "level 1") && reports(solver, "3 steps of l1-Jacobi"));
  OK(nz_solver_create(&solver, tridiagonal(), "gmres max_iterations=1", "none"));
  OK(nz_solver_set(solver, "degree", 3)); /* another preconditioner's */
  OK(nz_solver_set_matrix(solver, "schur", tridiagonal()));
  OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
  EXPECT(result.status == NZ_ITERATION_LIMIT && result.iterations == 1);

  REFUSED(nz_solver_set_matrix(solver, "shur", tridiagonal()), NZ_INVALID_ARGUMENT, "did you mean 'schur'?");
  REFUSED(nz_solver_set_matrix(solver, NULL, tridiagonal()), NZ_INVALID_ARGUMENT, "option is null");
  REFUSED(nz_solver_create(&solver, tridiagonal(), "cg rtol=-1", "none"), NZ_INVALID_ARGUMENT, "rtol is -1");
  REFUSED(nz_solver_create(&solver, tridiagonal(), "cg", "amg degre=3"), NZ_INVALID_ARGUMENT, "did you mean 'degree'?");
}

/* With its unknowns turned at random, the grid is as easy as before to one who knows how. */
static void multigrid_keeps_a_given_near_null_space(void) {
  double signs[POINTS], vectors[2 * POINTS];
  nz_solver *plain = NULL, *turned = NULL;
  for (int p = 0; p < POINTS; ++p) {
    vectors[p] = signs[p] = p * p % 7 < 2 ? -1 : 1;
    vectors[POINTS + p] = signs[p] * p;
  }
  OK(nz_solver_create(&plain, grid(NULL), "cg", "amg"));
  OK(nz_solver_create(&turned, grid(signs), "cg", "amg"));
  OK(nz_solver_set(plain, "coarse_rows", 20));
  OK(nz_solver_set(turned, "coarse_rows", 20));
  const int unaided = iterations_on_grid(turned, signs);
  OK(nz_solver_set_near_null_space(turned, nz_columns_d(vectors, POINTS, 2, NZ_HOST)));
  vectors[5] = NAN;
  const int aided = iterations_on_grid(turned, signs);
  EXPECT(aided < unaided && aided <= iterations_on_grid(plain, NULL) + 1 && reports(turned, "in blocks of 2"));

  REFUSED(nz_solver_set_near_null_space(turned, nz_columns_d(vectors, 5, 2, NZ_HOST)), NZ_INVALID_ARGUMENT,
          "vectors has 5 rows, but needs 256");
  EXPECT(iterations_on_grid(turned, signs) == aided);
  OK(nz_solver_set_near_null_space(turned, nz_columns_d(NULL, POINTS, 0, NZ_HOST)));
  EXPECT(iterations_on_grid(turned, signs) == unaided);
}

/* D^-1 A has the eigenvalues 1 and 1 +- sqrt(1/2): the roots of the third polynomial on 1 +- sqrt(2/3). */
static void chebyshev_with_the_eigenvalues_as_roots_is_exact(void) {
  const double half_width = sqrt(2.0 / 3);
  nz_solver* solver = NULL;
  OK(nz_solver_create(&solver, tridiagonal(), "cg", "chebyshev"));
  OK(nz_solver_set(solver, "degree", 3));
  OK(nz_solver_set(solver, "largest_eigenvalue", 1 + half_width));
  EXPECT(iterations_on_tridiagonal(solver) > 1 && reports(solver, "degree 3"));
  OK(nz_solver_set(solver, "eigenvalue_ratio", (1 + half_width) / (1 - half_width)));
  REFUSED(nz_solver_set(solver, "eigenvalue_ratio", 1), NZ_INVALID_ARGUMENT, "above 1");
  REFUSED(nz_solver_set(solver, "largest_eigenvalue", -1), NZ_INVALID_ARGUMENT, "at least 0");
  REFUSED(nz_solver_set(solver, "degree", 0), NZ_INVALID_ARGUMENT, "degree is 0");
  EXPECT(iterations_on_tridiagonal(solver) == 1);
  OK(nz_solver_set(solver, "degree", 101)); /* more than multigrid takes */
}

/* A sweep at least halves the error, so 60 are exact, unless they hardly move. */
static void gauss_seidel_takes_sweeps_and_relaxation(void) {
  nz_solver* solver = NULL;
  if (nz_solver_create(&solver, tridiagonal(), "cg", "gauss-seidel") != NZ_SUCCESS) {
    EXPECT(strstr(nz_last_error(), "Kokkos Kernels") != NULL);
    printf("skipped: gauss-seidel needs Kokkos Kernels\n");
    return;
  }
  EXPECT(iterations_on_tridiagonal(solver) > 1);
  OK(nz_solver_set(solver, "sweeps", 60));
  REFUSED(nz_solver_set(solver, "sweeps", 0), NZ_INVALID_ARGUMENT, "sweeps is 0");
  REFUSED(nz_solver_set(solver, "relaxation", 2), NZ_INVALID_ARGUMENT, "between 0 and 2");
  EXPECT(iterations_on_tridiagonal(solver) == 1);
  OK(nz_solver_set(solver, "relaxation", 0.001));
  EXPECT(iterations_on_tridiagonal(solver) == 3);
}

static int record_and_stop(const nz_iteration* iteration, void* context) {
  REFUSED(nz_finalize(), NZ_INVALID_ARGUMENT, "from a monitor");
  if (iteration->number < 2) ((nz_iteration*)context)[iteration->number] = *iteration;
  return iteration->number < 1;
}

/* The first step of CG goes from the residual (0, 0, 4) to (0, 2, 0). */
static void a_monitor_sees_each_iteration_and_can_stop(void) {
  const double b[] = {0, 0, 4};
  double u[] = {0, 0, 0};
  nz_iteration seen[2] = {{0, 0, 0, 0}, {0, 0, 0, 0}};
  nz_solver* solver = NULL;
  nz_result result;
  OK(nz_solver_create(&solver, tridiagonal(), "cg", "none"));
  OK(nz_solver_set_monitor(solver, record_and_stop, seen));
  OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
  EXPECT(result.status == NZ_STOPPED && result.iterations == 1 && is(u, 0, 0, 2));
  const double residuals[] = {seen[0].residual, seen[1].residual, seen[1].relative_residual};
  EXPECT(is(residuals, 4, 2, 0.5));
  OK(nz_solver_set_monitor(solver, NULL, NULL));
  EXPECT(iterations_on_tridiagonal(solver) == 3);
}

#endif

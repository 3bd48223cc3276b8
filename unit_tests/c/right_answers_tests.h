/* With default options, a solve gives the right answer or says why not. */
#ifndef RIGHT_ANSWERS_TESTS_H
#define RIGHT_ANSWERS_TESTS_H

#include "bar.h"

/* A steel bar in SI units, with a load on each node. One end is held, and the other is pulled by 0.1 mm. */
enum { SPRINGS = 40 };
static const double steel = 2e9, nodal_load = 770, pulled = 1e-4;

static double steel_displacement(int node) {
  return pulled * node / SPRINGS + nodal_load * node * (SPRINGS - node) / (2 * steel);
}

/* It has rows for the nodes from `first` on, and then for any multipliers. */
static void expect_steel_bar(const char* method, const char* preconditioner, nz_matrix* A, const double* f, int first,
                             double* u) {
  double exact[SPRINGS + 1];
  nz_solver* solver = NULL;
  nz_result result;
  for (int node = 0; node <= SPRINGS; ++node) exact[node] = steel_displacement(node);
  memset(u, 0, (SPRINGS + 1) * sizeof *u);
  OK(nz_solver_create(&solver, A, method, preconditioner));
  OK(nz_solve_d(solver, f, u, NZ_HOST, &result));
  EXPECT(result.status == NZ_CONVERGED && all_near(u, exact + first, SPRINGS + 1 - first, 1e-5 * pulled));
}

static void a_penalty_hides_no_row(void) {
  const double penalty = 1e30;
  double f[SPRINGS + 1], u[SPRINGS + 1];
  Triplets K = bar(SPRINGS + 1, steel);
  add_triplet(&K, 0, 0, penalty);
  add_triplet(&K, SPRINGS, SPRINGS, penalty);
  for (int node = 0; node <= SPRINGS; ++node) f[node] = nodal_load + (node == SPRINGS ? penalty * pulled : 0);
  expect_steel_bar("cg", "jacobi", matrix_of(SPRINGS + 1, SPRINGS + 1, K), f, 0, u);
  expect_steel_bar("cg", "amg", matrix_of(SPRINGS + 1, SPRINGS + 1, K), f, 0, u);
}

static void a_multiplier_is_met_on_its_own_scale(void) {
  const double force = nodal_load - steel * (pulled - steel_displacement(SPRINGS - 1));
  double f[SPRINGS + 1], u[SPRINGS + 1];
  Triplets K = bar(SPRINGS, steel);
  add_triplet(&K, 0, 0, steel); /* the spring to the held node */
  add_triplet(&K, SPRINGS - 1, SPRINGS, 1);
  add_triplet(&K, SPRINGS, SPRINGS - 1, 1);
  for (int row = 0; row <= SPRINGS; ++row) f[row] = row < SPRINGS ? nodal_load : pulled;
  for (int k = 0; k < 2; ++k) {
    expect_steel_bar(k == 0 ? "gmres" : "minres", "saddle-point", matrix_of(SPRINGS + 1, SPRINGS + 1, K), f, 1, u);
    EXPECT(fabs(u[SPRINGS] / force - 1) < 1e-5);
  }
}

static void a_triangle_is_refused_until_it_is_mirrored(void) {
  const int32_t starts[] = {0, 2, 4, 5}, j[] = {0, 1, 1, 2, 2};
  const double upper[] = {2, -1, 2, -1, 2}, halved[] = {1, -0.5, 1, -0.5, 1}, b[] = {0, 0, 4};
  double u[3] = {0};
  int64_t entries = 0;
  nz_matrix *U = NULL, *A = NULL;
  nz_solver* cg = NULL;
  nz_result result;
  OK(nz_matrix_from_csr_d(&U, 3, 3, starts, j, upper, 0, NZ_HOST));
  OK(nz_solver_create(&cg, U, "cg", "amg"));
  REFUSED(nz_solve_d(cg, b, u, NZ_HOST, &result), NZ_INVALID_ARGUMENT, "from_triangle");
  REFUSED(nz_matrix_from_triangle(&A, tridiagonal()), NZ_INVALID_ARGUMENT, "not a triangle");

  OK(nz_matrix_from_triangle(&A, U));
  OK(nz_matrix_shape(A, NULL, NULL, &entries));
  EXPECT(entries == 7);
  OK(nz_solver_create(&cg, A, "cg", "amg"));
  OK(nz_solve_d(cg, b, u, NZ_HOST, &result));
  NEAR(u, 1, 2, 3);
  OK(nz_matrix_tune(A, "v1:slices"));
  OK(nz_matrix_update_values_d(U, halved, NZ_HOST));
  OK(nz_solve_d(cg, b, u, NZ_HOST, &result));
  NEAR(u, 2, 4, 6);
  OK(nz_matrix_destroy(U));
  OK(nz_matrix_update_values(A, nz_array_d(upper, 5, NZ_HOST)));
  OK(nz_multiply_d(A, NZ_OP_TRANSPOSE, 1, x, 0, u, NZ_HOST));
  NEAR(u, 0, 0, 4);
}

/* A free bar has a solution only for a load that is in balance. */
static void a_failed_column_names_its_cause(void) {
  const double f[10] = {1, 0, 0, 0, -1, 1};
  double u[10] = {0};
  const char* cause = NULL;
  nz_solver* solver = NULL;
  nz_result results[2];
  OK(nz_solver_create(&solver, matrix_of(5, 5, bar(5, 1)), "minres", "none"));
  REFUSED(nz_solver_cause(solver, 0, &cause), NZ_INVALID_ARGUMENT, "gave 0 results");
  OK(nz_solve_columns(solver, table(f, 5, 2), table(u, 5, 2), results, 2));
  OK(nz_solver_cause(solver, 0, &cause));
  EXPECT(results[0].status == NZ_CONVERGED && strcmp(cause, "") == 0);
  OK(nz_solver_cause(solver, 1, &cause));
  EXPECT(results[1].status != NZ_CONVERGED && strstr(cause, "singular") != NULL);
}

#endif

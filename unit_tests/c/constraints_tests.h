/* Constrained matrices, on a bar of five nodes. */
#ifndef CONSTRAINTS_TESTS_H
#define CONSTRAINTS_TESTS_H

#include "bar.h"

static const int32_t both_ends[] = {0, 4};

/* From a guess that meets no constraint. */
static void solve_bar(nz_solver* solver, const double* f, const double* g, double* u) {
  nz_result result;
  for (int i = 0; i < 5; ++i) u[i] = 7;
  OK(nz_solve_fixed_at(solver, table(f, 5, 1), table(u, 5, 1), table(g, 2, 1), &result, 1));
  EXPECT(result.status == NZ_CONVERGED);
}

static void a_constrained_matrix_follows_tuning_and_new_values(void) {
  const int64_t from_one[] = {5, 1};
  const double f[] = {0, 0, 2, 0, 3}, g[] = {4, 0};
  double u[5], forces[2];
  nz_matrix *K = matrix_of(5, 5, bar(5, 1)), *A = NULL;
  nz_solver* cg = NULL;
  const char* choice = "";
  OK(nz_matrix_constrain(&A, K, (nz_array){from_one, 2, 1, NZ_INT64, NZ_HOST}, NULL, 1));
  OK(nz_solver_create(&cg, A, "cg", "amg"));
  solve_bar(cg, f, g, u);
  NEAR(u, 0, 2, 4, 4, 4);
  OK(nz_reactions(A, table(f, 5, 1), table(u, 5, 1), table(forces, 2, 1)));
  NEAR(forces, -3, -2);

  OK(nz_matrix_tune(K, "v1:slices"));
  OK(nz_matrix_choice(A, &choice));
  EXPECT(strcmp(choice, "v1:slices") == 0);
  OK(nz_matrix_update_values_d(K, bar(5, 2).a, NZ_HOST));
  solve_bar(cg, f, g, u);
  NEAR(u, 0, 1.5, 3, 3.5, 4);

  OK(nz_matrix_tune(A, "v1:crs"));
  OK(nz_matrix_update_values_d(A, bar(5, 0.5).a, NZ_HOST));
  OK(nz_multiply_d(K, NZ_OP_NONE, 1, f, 0, u, NZ_HOST));
  NEAR(u, 0, -1, 2, -2.5, 1.5); /* K has the new values, and still all its rows */
  OK(nz_matrix_destroy(K));
  OK(nz_matrix_destroy(A));
  solve_bar(cg, f, g, u);
  NEAR(u, 0, 3, 6, 5, 4);
}

static void columns_share_fixed_values_or_have_their_own(void) {
  const double f[10] = {[7] = 2}, g[] = {0, 4, 1, 1};
  double u[10] = {0}, forces[4];
  nz_matrix* A = NULL;
  nz_solver* cg = NULL;
  nz_result results[2];
  OK(nz_matrix_constrain(&A, matrix_of(5, 5, bar(5, 1)), int32s(both_ends, 2), NULL, 0));
  OK(nz_solver_create(&cg, A, "cg", "jacobi"));
  OK(nz_solve_fixed_at(cg, table(f, 5, 2), table(u, 5, 2), table(g, 2, 1), results, 2));
  NEAR(u, 0, 1, 2, 3, 4, 0, 2, 4, 4, 4);
  OK(nz_solve_fixed_at(cg, table(f, 5, 2), table(u, 5, 2), table(g, 2, 2), results, 2));
  NEAR(u, 0, 1, 2, 3, 4, 1, 2, 3, 2, 1);
  const nz_columns row_by_row = {{forces, 2, 2, NZ_DOUBLE, NZ_HOST}, 2, 1};
  OK(nz_reactions(A, table(f, 5, 2), table(u, 5, 2), row_by_row));
  NEAR(forces, -1, -1, 1, -1);
}

static void a_later_list_wins_on_a_shared_dof(void) {
  const int32_t later[] = {3, 4};
  const double f[10] = {0}, g[] = {0, 9, 3, 5, /* the second column */ 3, 9, 0, 0};
  double u[10] = {0}, forces[4];
  nz_matrix *ends = NULL, *A = NULL, *tied = NULL, *none = NULL;
  nz_solver* cg = NULL;
  nz_result results[2];
  OK(nz_matrix_constrain(&ends, matrix_of(5, 5, bar(5, 1)), int32s(both_ends, 2), NULL, 0));
  OK(nz_matrix_constrain(&A, ends, int32s(later, 2), NULL, 0));
  OK(nz_solver_create(&cg, A, "cg", "jacobi"));
  OK(nz_solve_fixed_at(cg, table(f, 5, 2), table(u, 5, 2), table(g, 4, 2), results, 2));
  NEAR(u, 0, 1, 2, 3, 5, 3, 2, 1, 0, 0);
  OK(nz_reactions(A, table(f, 5, 1), table(u, 5, 1), table(forces, 4, 1)));
  NEAR(forces, -1, 0, -1, 2);

  nz_matrix* T = matrix_of(4, 5, (Triplets){.i = {3}, .j = {1}, .a = {2}, .count = 1});
  OK(nz_matrix_constrain(&tied, ends, int32s(later, 2), T, 0));
  OK(nz_impose(tied, table(u, 5, 2), table(g, 4, 1)));
  NEAR(u, 0, 1, 2, 3, 7, 0, 2, 1, 3, 9);
  REFUSED(nz_matrix_constrain(&none, tied, int32s(later, 2), NULL, 0), NZ_INVALID_ARGUMENT, "has ties already");
}

/* Node 0 is fixed, and node 4 is tied to node 2. */
static void ties_are_followed_and_eliminated(void) {
  const double f[5] = {0}, g[] = {0, 1}, r[] = {9, 3, 1, 0, 3}, twice = 2;
  double u[5], fe[5], forces[2], norm = 0, a[25];
  int32_t starts[6];
  int64_t j[25];
  nz_matrix *T = matrix_of(2, 5, (Triplets){.i = {1}, .j = {2}, .a = {1}, .count = 1}), *A = NULL, *Ke = NULL;
  nz_solver* cg = NULL;
  nz_result result;
  OK(nz_matrix_constrain(&A, matrix_of(5, 5, bar(5, 1)), int32s(both_ends, 2), T, 0));
  OK(nz_solver_create(&cg, A, "cg", "ilu"));
  solve_bar(cg, f, g, u);
  NEAR(u, 0, 0, 0, 0.5, 1);
  OK(nz_reactions(A, table(f, 5, 1), table(u, 5, 1), table(forces, 2, 1)));
  NEAR(forces, 0, 0.5);
  OK(nz_free_norm(A, nz_array_d(r, 5, NZ_HOST), &norm));
  NEAR(&norm, 5);
  OK(nz_matrix_update_values_d(T, &twice, NZ_HOST));
  solve_bar(cg, f, g, u);
  NEAR(u, 0, -0.25, -0.5, -0.25, 0);

  OK(nz_eliminate(A, table(f, 5, 1), table(g, 2, 1), &Ke, table(fe, 5, 1)));
  OK(nz_matrix_to_csr(Ke, int32s(starts, 6), (nz_array){j, 25, 1, NZ_INT64, NZ_HOST}, nz_array_d(a, 25, NZ_HOST), 1));
  for (int i = 0; i < 5; ++i) {
    double sum = 0;
    for (int e = starts[i] - 1; e < starts[i + 1] - 1; ++e) sum += a[e] * u[j[e] - 1];
    NEAR(&sum, fe[i]);
  }
  memset(u, 0, sizeof u);
  OK(nz_solver_create(&cg, Ke, "cg", "none"));
  OK(nz_solve_d(cg, fe, u, NZ_HOST, &result));
  NEAR(u, 0, -0.25, -0.5, -0.25, 0);
  a[0] = 7;
  REFUSED(
      nz_matrix_to_csr(Ke, int32s(starts, 6), (nz_array){j, 3, 1, NZ_INT64, NZ_HOST}, nz_array_d(a, 25, NZ_HOST), 0),
      NZ_INVALID_ARGUMENT, "columns has 3 elements");
  EXPECT(starts[0] == 1 && a[0] == 7);
}

static void a_constrained_bar_has_only_its_own_modes(void) {
  enum { NODES = 41 };
  const int32_t ends[] = {0, NODES - 1};
  double modes[2 * NODES] = {0}, lambda[2];
  nz_matrix* A = NULL;
  nz_solver* solver = NULL;
  nz_result result;
  OK(nz_matrix_constrain(&A, matrix_of(NODES, NODES, bar(NODES, 1000)), int32s(ends, 2), NULL, 0));
  OK(nz_solver_create(&solver, A, "cg", "amg"));
  const nz_status status =
      nz_solve_modes(solver, NULL, table(modes, NODES, 2), nz_array_d(lambda, 2, NZ_HOST), &result);
  if (status != NZ_SUCCESS && strstr(nz_last_error(), "needs LAPACK") != NULL) {
    puts("skipped: modes need LAPACK");
    return;
  }
  EXPECT(status == NZ_SUCCESS && result.status == NZ_CONVERGED && modes[0] == 0 && modes[2 * NODES - 1] == 0);
  NEAR(lambda, 2000 * (1 - cos(acos(-1) / 40)), 2000 * (1 - cos(acos(-1) / 20)));
}

static void misused_constraints_are_refused(void) {
  const double f[5] = {0}, g[3] = {0};
  double u[5] = {7, 7, 7, 7, 7};
  nz_matrix *K = matrix_of(5, 5, bar(5, 1)), *A = NULL, *none = NULL;
  nz_solver *plain = NULL, *cg = NULL;
  nz_result result;
  const nz_columns b = table(f, 5, 1), out = table(u, 5, 1);
  REFUSED(nz_matrix_constrain(&none, K, int32s(both_ends, 2), NULL, 1), NZ_INVALID_ARGUMENT, "element 1 of dofs is 0");
  REFUSED(nz_matrix_constrain(&none, K, int32s(both_ends, 2), K, 0), NZ_INVALID_ARGUMENT, "ties has 5 rows");
  OK(nz_matrix_constrain(&A, K, int32s(both_ends, 2), NULL, 0));
  REFUSED(nz_matrix_from_triangle(&none, A), NZ_INVALID_ARGUMENT, "U is constrained");
  OK(nz_solver_create(&plain, K, "cg", "none"));
  OK(nz_solver_create(&cg, A, "cg", "none"));
  REFUSED(nz_solve_d(cg, f, u, NZ_HOST, &result), NZ_INVALID_ARGUMENT, "nz_solve_fixed_at");
  REFUSED(nz_solve_fixed_at(plain, b, out, table(g, 2, 1), &result, 1), NZ_INVALID_ARGUMENT, "no constraints");
  REFUSED(nz_solve_fixed_at(cg, b, out, table(g, 3, 1), &result, 1), NZ_INVALID_ARGUMENT, "g has 3 elements");
  REFUSED(nz_solve_fixed_at(cg, b, out, table(u, 2, 1), &result, 1), NZ_INVALID_ARGUMENT, "g and x overlap");
  REFUSED(nz_reactions(K, b, b, table(u, 2, 1)), NZ_INVALID_ARGUMENT, "no constraints");
  REFUSED(nz_eliminate(A, b, table(f, 2, 2), &none, out), NZ_INVALID_ARGUMENT, "columns");
  NEAR(u, 7, 7, 7, 7, 7);
  EXPECT(none == NULL);
}

#endif

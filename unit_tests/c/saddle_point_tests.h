/* [K B'; B -C], where K is diagonal and each constraint ties two unknowns. So the Schur complement is diagonal too. */
#ifndef SADDLE_POINT_TESTS_H
#define SADDLE_POINT_TESTS_H

#include "grid.h"

enum { TIES = 4, FREE = 2 * TIES, UNKNOWNS = FREE + TIES, TIED_ENTRIES = 7 * TIES };

struct Tied {
  int32_t i[TIED_ENTRIES], j[TIED_ENTRIES];
  double a[TIED_ENTRIES], b[UNKNOWNS], schur[TIES];
};

/* The constraints are the rows 2, 5, 8 and 11. The solution is 1, 2, 3 and so on. */
static struct Tied tied(double stiffness, double compliance) {
  struct Tied t = {{0}, {0}, {0}, {0}, {0}};
  for (int c = 0; c < TIES; ++c) {
    const double k = stiffness * pow(3, c), a[] = {k, 2 * k, 1, 1, -1, -1, -compliance};
    const int i[] = {0, 1, 0, 2, 1, 2, 2}, j[] = {0, 1, 2, 0, 2, 1, 2};
    for (int e = 0; e < 7; ++e) {
      t.i[7 * c + e] = 3 * c + i[e];
      t.j[7 * c + e] = 3 * c + j[e];
      t.a[7 * c + e] = a[e];
      t.b[3 * c + i[e]] += a[e] * (3 * c + j[e] + 1);
    }
    t.schur[c] = 1.5 / k + compliance;
  }
  return t;
}

static nz_matrix* tied_matrix(const struct Tied* t) {
  nz_matrix* A = NULL;
  OK(nz_matrix_from_coo_d(&A, UNKNOWNS, UNKNOWNS, TIED_ENTRIES, t->i, t->j, t->a, 0, NZ_HOST));
  return A;
}

/* To a tolerance that multigrid's single precision reaches. A second solve then finds the solution closely. */
static int iterations_when_tied(nz_solver* solver, const struct Tied* t) {
  double u[UNKNOWNS] = {0};
  nz_result first = {0, 0, 0}, second = {0, 0, 0};
  OK(nz_solver_set(solver, "rtol", 1e-5));
  OK(nz_solve_d(solver, t->b, u, NZ_HOST, &first));
  OK(nz_solver_set(solver, "rtol", 1e-12));
  OK(nz_solve_d(solver, t->b, u, NZ_HOST, &second));
  EXPECT(first.status == NZ_CONVERGED && second.status == NZ_CONVERGED);
  for (int i = 0; i < UNKNOWNS; ++i) EXPECT(fabs(u[i] - i - 1) < 1e-6);
  return first.iterations;
}

/* Murphy, Golub and Wathen: the block-diagonal form takes three steps, and the triangular one two. */
static void an_exact_schur_complement_takes_three_iterations(void) {
  const struct Tied soft = tied(1, 0), stiff = tied(5, 0);
  for (int most = 2; most <= 3; ++most) {
    nz_matrix *A = tied_matrix(&soft), *S = diagonal_matrix(TIES, 1);
    nz_solver* solver = NULL;
    OK(nz_solver_create(&solver, A, most == 2 ? "gmres" : "minres", "saddle-point"));
    EXPECT(iterations_when_tied(solver, &soft) <= most && reports(solver, "4 constraints"));
    OK(nz_solver_set_schur(solver, S));
    EXPECT(iterations_when_tied(solver, &soft) > most && reports(solver, "the given matrix"));
    OK(nz_matrix_update_values_d(S, soft.schur, NZ_HOST));
    EXPECT(iterations_when_tied(solver, &soft) <= most);

    for (int tuning = 0; tuning < 2; ++tuning) {
      const struct Tied* const now = tuning == 0 ? &stiff : &soft;
      OK(nz_matrix_tune(S, "v1:slices"));
      OK(nz_matrix_update_values_d(A, now->a, NZ_HOST));
      OK(nz_matrix_update_values_d(S, now->schur, NZ_HOST));
      EXPECT(iterations_when_tied(solver, now) <= most);
    }
    OK(nz_matrix_destroy(S));
    REFUSED(nz_solver_set_schur(solver, S), NZ_INVALID_HANDLE, "schur was destroyed");
    OK(nz_solver_set(solver, "degree", 1));
    EXPECT(iterations_when_tied(solver, &soft) <= most);
  }
}

static void constraints_with_a_diagonal_are_found_or_listed(void) {
  const struct Tied t = tied(1, 0.25);
  const int64_t from_one[] = {12, 3, 9, 6};
  const double coordinates[FREE] = {0, 0, 1, 0, 0, 1, 1, 1};
  const nz_array list = {from_one, TIES, 1, NZ_INT64, NZ_HOST}, first_two = {from_one, 2, 1, NZ_INT64, NZ_HOST};
  double u[UNKNOWNS] = {0};
  nz_matrix* S = diagonal_matrix(TIES, 1);
  nz_solver* solver = NULL;
  nz_result result;
  OK(nz_matrix_update_values_d(S, t.schur, NZ_HOST));
  OK(nz_solver_create(&solver, tied_matrix(&t), "gmres", "saddle-point"));
  OK(nz_solver_set_matrix(solver, "schur", S));
  EXPECT(iterations_when_tied(solver, &t) <= 2 && reports(solver, "4 constraints"));
  OK(nz_solver_set_constraints(solver, first_two, 1));
  REFUSED(nz_solve_d(solver, t.b, u, NZ_HOST, &result), NZ_INVALID_ARGUMENT, "there are 2 constraints");
  REFUSED(nz_solver_set_constraints(solver, list, 0), NZ_INVALID_ARGUMENT, "element 0 of constraints is 12");
  REFUSED(nz_solver_set_constraints(solver, list, 2), NZ_INVALID_ARGUMENT, "0 or 1");
  REFUSED(nz_solver_set_constraints(solver, nz_array_d(u, 1, NZ_HOST), 0), NZ_INVALID_ARGUMENT, "holds double");
  OK(nz_solver_set_constraints(solver, list, 1));
  EXPECT(iterations_when_tied(solver, &t) <= 2);

  OK(nz_solver_set_coordinates(solver, 2, nz_array_d(coordinates, FREE - 2, NZ_HOST)));
  REFUSED(nz_solve_d(solver, t.b, u, NZ_HOST, &result), NZ_INVALID_ARGUMENT, "has 6 rows");
  OK(nz_solver_set_coordinates(solver, 2, nz_array_d(coordinates, FREE, NZ_HOST)));
  EXPECT(iterations_when_tied(solver, &t) <= 2 && reports(solver, "in blocks of 2"));
  OK(nz_solver_set_near_null_space(solver, nz_columns_d(t.b, UNKNOWNS, 1, NZ_HOST)));
  EXPECT(iterations_when_tied(solver, &t) <= 2);
}

#endif

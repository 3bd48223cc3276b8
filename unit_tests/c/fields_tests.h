/* Edge elements on a square of squares: curl curl, and a little mass. */
#ifndef FIELDS_TESTS_H
#define FIELDS_TESTS_H

#include "expect.h"

enum { SQUARES = 20, VERTICES_A_SIDE = SQUARES + 1, VERTICES = VERTICES_A_SIDE * VERTICES_A_SIDE };
enum { EDGES_EACH_WAY = SQUARES * VERTICES_A_SIDE, EDGES = 2 * EDGES_EACH_WAY, EDGE_ENTRIES = 16 * SQUARES * SQUARES };

static nz_matrix* curl_curl(void) {
  static int32_t i[EDGE_ENTRIES], j[EDGE_ENTRIES];
  static double a[EDGE_ENTRIES];
  nz_matrix* A = NULL;
  for (int e = 0; e < EDGE_ENTRIES; ++e) {
    const int square = e / 16, left = EDGES_EACH_WAY + square + square / SQUARES, p = e / 4 % 4, q = e % 4;
    const int round_it[] = {square, left + 1, square + SQUARES, left};
    i[e] = round_it[p];
    j[e] = round_it[q];
    a[e] = (p / 2 == q / 2 ? 1 : -1) + (p == q ? 1e-3 : 0);
  }
  OK(nz_matrix_from_coo_d(&A, EDGES, EDGES, EDGE_ENTRIES, i, j, a, 0, NZ_HOST));
  return A;
}

/* The first `turned` edges point the wrong way. */
static nz_matrix* discrete_gradient(int turned) {
  int32_t i[2 * EDGES], j[2 * EDGES];
  double a[2 * EDGES];
  nz_matrix* G = NULL;
  for (int e = 0; e < 2 * EDGES; ++e) {
    const int edge = e / 2, end = e % 2;
    i[e] = edge;
    j[e] = edge < EDGES_EACH_WAY ? edge + edge / SQUARES + end : edge - EDGES_EACH_WAY + end * VERTICES_A_SIDE;
    a[e] = (end == 1) == (edge >= turned) ? 1 : -1;
  }
  OK(nz_matrix_from_coo_d(&G, EDGES, VERTICES, 2 * (int64_t)EDGES, i, j, a, 0, NZ_HOST));
  return G;
}

static void edge_elements_need_their_gradient_and_their_vertices(void) {
  double xy[2 * VERTICES], answer[EDGES], b[EDGES], u[EDGES] = {0}, error = 0;
  nz_matrix* A = curl_curl();
  nz_solver* solver = NULL;
  nz_result result = {0, 0, 0};
  for (int k = 0; k < 2 * VERTICES; ++k) {
    const int place = k % 2 == 0 ? k / 2 % VERTICES_A_SIDE : k / 2 / VERTICES_A_SIDE;
    xy[k] = place;
  }
  for (int e = 0; e < EDGES; ++e) answer[e] = sin(e);
  OK(nz_multiply_d(A, NZ_OP_NONE, 1, answer, 0, b, NZ_HOST));
  OK(nz_solver_create(&solver, A, "cocg rtol=1e-10", "auxiliary-space"));
  REFUSED(nz_solver_set_coordinates(solver, 2, nz_array_d(xy, 3, NZ_HOST)), NZ_INVALID_ARGUMENT, "2 for each vertex");
  OK(nz_solver_set_coordinates(solver, 2, nz_array_d(xy, 2 * (int64_t)VERTICES, NZ_HOST)));
  memset(xy, 0, sizeof xy); /* the solver has a copy */
  REFUSED(nz_solve_d(solver, b, u, NZ_HOST, &result), NZ_INVALID_ARGUMENT, "gradient is not given");
  OK(nz_solver_set_matrix(solver, "gradient", discrete_gradient(EDGES_EACH_WAY)));
  REFUSED(nz_solve_d(solver, b, u, NZ_HOST, &result), NZ_INVALID_ARGUMENT, "other signs");
  OK(nz_solver_set_matrix(solver, "gradient", discrete_gradient(0)));
  OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
  EXPECT(result.status == NZ_CONVERGED && result.iterations <= 12 && reports(solver, "840 edges"));
  for (int e = 0; e < EDGES; ++e) error = fmax(error, fabs(u[e] - answer[e]));
  EXPECT(error < 1e-7);
}

#endif

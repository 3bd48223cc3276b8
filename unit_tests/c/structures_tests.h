/* A plane frame of beams, with 3 displacements and 3 rotations a node. */
#ifndef STRUCTURES_TESTS_H
#define STRUCTURES_TESTS_H

#include "expect.h"

enum { JOINTS_A_SIDE = 12, JOINTS = JOINTS_A_SIDE * JOINTS_A_SIDE, FRAME_ROWS = 6 * JOINTS };
enum { FRAME_ENTRIES = 2 * JOINTS * 6 * 9 + FRAME_ROWS };

/* A beam resists the difference between its end's motion and the one that its start gives a rigid body. The joints of
 * one side stand on springs. Dof d of joint p has the row p * `joint_step` + d * `dof_step`. */
static nz_matrix* frame(int joint_step, int dof_step) {
  static int32_t i[FRAME_ENTRIES], j[FRAME_ENTRIES];
  static double a[FRAME_ENTRIES];
  int count = 0;
  nz_matrix* K = NULL;
  for (int term = 0; term < 2 * JOINTS * 6; ++term) {
    const int start = term / 12, axis = term / 6 % 2, d = term % 6, end = start + (axis == 0 ? 1 : JOINTS_A_SIDE);
    const int turn = d < 3 && d != axis ? 3 - d - axis : -1; /* the rotation that moves the end along d */
    const int rows[] = {end * joint_step + d * dof_step, start * joint_step + d * dof_step,
                        start * joint_step + (3 + turn) * dof_step};
    const double weights[] = {1, -1, turn == (d + 1) % 3 ? -1 : 1};
    const int used = turn < 0 ? 2 : 3;
    if (end >= JOINTS || (axis == 0 && end % JOINTS_A_SIDE == 0)) continue;
    for (int e = 0; e < used * used; ++e, ++count) {
      i[count] = rows[e / used];
      j[count] = rows[e % used];
      a[count] = weights[e / used] * weights[e % used];
    }
  }
  for (int e = 0; e < 6 * JOINTS_A_SIDE; ++e, ++count) {
    i[count] = j[count] = e / 6 * joint_step + e % 6 * dof_step;
    a[count] = 1;
  }
  OK(nz_matrix_from_coo_d(&K, FRAME_ROWS, FRAME_ROWS, count, i, j, a, 0, NZ_HOST));
  return K;
}

static int iterations_on_the_frame(nz_solver* solver, const nz_matrix* K) {
  double answer[FRAME_ROWS], b[FRAME_ROWS], u[FRAME_ROWS] = {0}, error = 0;
  nz_result result = {0, 0, 0};
  for (int r = 0; r < FRAME_ROWS; ++r) answer[r] = sin(r);
  OK(nz_multiply_d(K, NZ_OP_NONE, 1, answer, 0, b, NZ_HOST));
  OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
  for (int r = 0; r < FRAME_ROWS; ++r) error = fmax(error, fabs(u[r] - answer[r]));
  EXPECT(result.status == NZ_CONVERGED && error < 1e-6);
  return result.iterations;
}

static void a_frame_takes_coordinates_with_rotations(void) {
  double xyz[3 * JOINTS] = {0};
  nz_matrix* K = frame(6, 1);
  nz_solver* solver = NULL;
  for (size_t p = 0; p < JOINTS; ++p) {
    const size_t line = p / JOINTS_A_SIDE;
    xyz[3 * p] = (double)(p % JOINTS_A_SIDE);
    xyz[3 * p + 1] = (double)line;
  }
  OK(nz_solver_create(&solver, K, "cg rtol=1e-10", "amg"));
  REFUSED(nz_solver_set_shell_coordinates(solver, 3, nz_array_d(xyz, 3, NZ_HOST)), NZ_INVALID_ARGUMENT, "coordinates");
  OK(nz_solver_set_shell_coordinates(solver, 3, nz_array_d(xyz, 3 * (int64_t)JOINTS, NZ_HOST)));
  EXPECT(iterations_on_the_frame(solver, K) <= 10);
  EXPECT(reports(solver, "the nodes have rotations, as in shells and beams, so"));
}

static void dofs_by_component_take_their_nodes_and_gaps(void) {
  const int32_t gap[] = {0, 0}, dofs[] = {JOINTS - 1, JOINTS - 2};
  const double weights[] = {1, -1};
  int32_t nodes[FRAME_ROWS];
  nz_matrix *K = frame(1, JOINTS), *B = NULL;
  nz_solver* solver = NULL;
  for (int r = 0; r < FRAME_ROWS; ++r) nodes[r] = r % JOINTS;
  OK(nz_matrix_from_coo_d(&B, 1, FRAME_ROWS, 2, gap, dofs, weights, 0, NZ_HOST));
  OK(nz_solver_create(&solver, K, "cg rtol=1e-10", "amg"));
  OK(nz_solver_set_nodes(solver, (nz_array){nodes, FRAME_ROWS, 1, NZ_INT32, NZ_HOST}));
  OK(nz_solver_set_matrix(solver, "penalty", B));
  iterations_on_the_frame(solver, K);
  EXPECT(reports(solver, "and 0 more as padding") && reports(solver, "in blocks of 6"));
  EXPECT(reports(solver, "of the penalty's 1 gaps, 1 have a dof of their own"));
}

#endif

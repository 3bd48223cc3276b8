/* Every function of the C interface in one process, on R = [1 0 2; 0 3 4] and on T = tridiag(-1, 2, -1). */
#include <nonzero.h>
#include <nonzero/nonzero.h>
#include <string.h>

#include "expect.h"

static const int32_t offsets[] = {0, 2, 4}, row_indices[] = {0, 0, 1, 1}, columns[] = {0, 2, 1, 2};
static const int64_t wide_offsets[] = {0, 2, 4};
static const int32_t t_offsets[] = {1, 3, 6, 8}, t_columns[] = {1, 2, 1, 2, 3, 2, 3};
static const double values[] = {1, 2, 3, 4}, t_values[] = {2, -1, -1, 2, -1, -1, 2}, x[] = {1, 2, 3}, b[] = {0, 0, 4};

static int is_r(nz_matrix* A) {
  double y[2] = {0, 0};
  OK(nz_multiply_d(A, NZ_OP_NONE, 1, x, 0, y, NZ_HOST));
  OK(nz_matrix_destroy(A));
  return y[0] == 7 && y[1] == 18;
}

static void constants_keep_their_values(void) {
  const int statuses[] = {NZ_SUCCESS,         NZ_INVALID_ARGUMENT, NZ_INVALID_HANDLE,
                          NZ_NOT_INITIALIZED, NZ_OUT_OF_MEMORY,    NZ_FAILURE};
  const int endings[] = {NZ_CONVERGED, NZ_ITERATION_LIMIT,       NZ_STAGNATION,
                         NZ_BREAKDOWN, NZ_NOT_POSITIVE_DEFINITE, NZ_NOT_FINITE};
  const nz_type types[] = {NZ_FLOAT, NZ_DOUBLE, NZ_INT32, NZ_INT64};
  const nz_memory memories[] = {NZ_HOST, NZ_DEVICE, NZ_VECTOR};
  const nz_op ops[] = {NZ_OP_NONE, NZ_OP_TRANSPOSE};
  const nz_result result = {NZ_BREAKDOWN, 7, 0.5};
  for (int k = 0; k < 6; ++k) {
    EXPECT(statuses[k] == k && endings[k] == k && types[k % 4] == k % 4 && memories[k % 3] == k % 3 &&
           ops[k % 2] == k % 2);
  }
  EXPECT(result.status == NZ_BREAKDOWN && result.iterations == 7 && result.relative_residual == 0.5);
}

static void matrices_are_made_in_every_way(void) {
  const nz_array o = {wide_offsets, 3, 1, NZ_INT64, NZ_HOST}, r = {row_indices, NZ_ANY_LENGTH, 1, NZ_INT32, NZ_HOST};
  const nz_array c = {.data = columns, .length = 4, .stride = 1, .type = NZ_INT32, .memory = NZ_HOST};
  nz_matrix* A = NULL;
  int64_t rows = 0, cols = 0, entries = 0;
  OK(nz_matrix_from_csr_d(&A, 2, 3, offsets, columns, values, 0, NZ_HOST));
  EXPECT(is_r(A));
  OK(nz_matrix_from_csr64_d(&A, 2, 3, wide_offsets, columns, values, 0, NZ_HOST));
  EXPECT(is_r(A));
  OK(nz_matrix_from_csr(&A, 2, 3, o, c, nz_array_d(values, 4, NZ_HOST), 0));
  EXPECT(is_r(A));
  OK(nz_matrix_from_coo_d(&A, 2, 3, 4, row_indices, columns, values, 0, NZ_HOST));
  EXPECT(is_r(A));
  OK(nz_matrix_from_coo(&A, 2, 3, r, c, nz_array_d(values, 4, NZ_HOST), 0));
  EXPECT(is_r(A));
  EXPECT(nz_matrix_shape(A, &rows, NULL, NULL) == NZ_INVALID_HANDLE);

  OK(nz_matrix_read(&A, RELEASED_FOLDER "/files/symmetric.mtx", NZ_DOUBLE));
  OK(nz_matrix_shape(A, &rows, &cols, &entries));
  EXPECT(rows == 3 && cols == 3 && entries == 7);
  OK(nz_matrix_destroy(A));
  EXPECT(nz_matrix_from_csr_d(&A, 2, 2, offsets, columns, values, 0, NZ_HOST) == NZ_INVALID_ARGUMENT);
  EXPECT(strlen(nz_last_error()) > 0);
}

static void a_tuned_matrix_takes_new_values(void) {
  const double doubled[] = {2, 4, 6, 8};
  double y[] = {1, 1, 1};
  const char* choice = "";
  nz_matrix* A = NULL;
  OK(nz_matrix_from_csr_d(&A, 2, 3, offsets, columns, values, 0, NZ_HOST));
  OK(nz_matrix_tune(A, NULL));
  OK(nz_matrix_tune(A, "v1:slices"));
  OK(nz_matrix_choice(A, &choice));
  EXPECT(strlen(choice) > 0);
  OK(nz_matrix_update_values_d(A, doubled, NZ_HOST));
  OK(nz_multiply_d(A, NZ_OP_TRANSPOSE, 0.5, x, 2, y, NZ_HOST));
  EXPECT(y[0] == 3 && y[1] == 8 && y[2] == 12);
  OK(nz_matrix_update_values(A, nz_array_d(values, 4, NZ_HOST)));
  EXPECT(is_r(A));
}

static void vectors_stay_on_the_device(const nz_matrix* T) {
  nz_vector *u = NULL, *v = NULL;
  void *u_data = NULL, *v_data = NULL;
  double y[] = {9, 9, 9};
  OK(nz_vector_create(&u, NZ_DOUBLE, 3));
  OK(nz_vector_create(&v, NZ_DOUBLE, 3));
  OK(nz_multiply(T, NZ_OP_NONE, 1, nz_array_d(x, 3, NZ_HOST), 0, nz_array_of(u)));
  OK(nz_vector_data(u, &u_data));
  OK(nz_vector_data(v, &v_data));
  OK(nz_multiply_d(T, NZ_OP_NONE, 1, u_data, 0, v_data, NZ_DEVICE));
  OK(nz_synchronize());
  OK(nz_copy(nz_array_of(v), nz_array_d(y, 3, NZ_HOST)));
  EXPECT(y[0] == 0 && y[1] == -4 && y[2] == 8);
  OK(nz_vector_destroy(u));
  OK(nz_vector_destroy(v));
}

static void solvers_take_every_name(const nz_matrix* T) {
  const char* const methods[] = {"cg", "bicgstab", "gmres"};
  const char* const preconditioners[] = {"none", "jacobi", "block-jacobi", "chebyshev", "ilu", "gauss-seidel", "amg"};
  const int count = RELEASED_HAS_KOKKOS_KERNELS ? 7 : 4;
  if (count < 7) puts("skipped: the preconditioners that need Kokkos Kernels");
  for (int k = 0; k < 3 * count; ++k) {
    double u[] = {0, 0, 0};
    nz_solver* solver = NULL;
    nz_result result = {NZ_BREAKDOWN, 0, 1};
    OK(nz_solver_create(&solver, T, methods[k % 3], preconditioners[k / 3]));
    OK(nz_solver_set(solver, "rtol", 1e-10));
    OK(nz_solver_set(solver, "atol", 1e-12));
    OK(nz_solver_set(solver, "max_iterations", 100));
    OK(nz_solver_set(solver, "restart", 10));
    OK(nz_solver_set(solver, "preconditioned_residual", k % 2));
    OK(nz_solver_set(solver, "keep_preconditioner", k % 2));
    OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
    EXPECT(result.status == NZ_CONVERGED && near(u[0], 1) && near(u[1], 2) && near(u[2], 3));
    OK(nz_solver_destroy(solver));
  }
}

static void multigrid_takes_its_options(const nz_matrix* T) {
  double u[] = {0, 0, 0};
  nz_solver* solver = NULL;
  nz_result result = {NZ_BREAKDOWN, 0, 1};
  OK(nz_solver_create(&solver, T, "gmres", "amg"));
  OK(nz_solver_set(solver, "block_size", 3));
  OK(nz_solver_set(solver, "strength_threshold", 0.1));
  OK(nz_solver_set(solver, "single_precision", RELEASED_HAS_FLOAT));
  OK(nz_solver_set_coordinates(solver, 3, nz_array_d(x, 3, NZ_HOST)));
  OK(nz_solve(solver, nz_array_d(b, 3, NZ_HOST), nz_array_d(u, 3, NZ_HOST), &result));
  EXPECT(result.status == NZ_CONVERGED && near(u[0], 1) && near(u[1], 2) && near(u[2], 3));
  OK(nz_solver_destroy(solver));
}

static void single_precision_has_its_own_functions(void) {
  const float narrow[] = {1, 2, 3, 4}, t_narrow[] = {2, -1, -1, 2, -1, -1, 2}, zeros[7] = {0}, f[] = {0, 0, 4};
  float y[] = {0, 0}, u[] = {0, 0, 0};
  nz_matrix* made[3] = {NULL, NULL, NULL};
  nz_matrix* T = NULL;
  nz_solver* solver = NULL;
  nz_result result = {NZ_BREAKDOWN, 0, 1};
  OK(nz_matrix_from_csr_s(&made[0], 2, 3, offsets, columns, narrow, 0, NZ_HOST));
  OK(nz_matrix_from_csr64_s(&made[1], 2, 3, wide_offsets, columns, narrow, 0, NZ_HOST));
  OK(nz_matrix_from_coo_s(&made[2], 2, 3, 4, row_indices, columns, narrow, 0, NZ_HOST));
  OK(nz_multiply_s(made[0], NZ_OP_NONE, 1, narrow, 1, y, NZ_HOST));
  OK(nz_multiply_s(made[1], NZ_OP_NONE, 1, narrow, 1, y, NZ_HOST));
  OK(nz_multiply(made[2], NZ_OP_NONE, 1, nz_array_s(narrow, 3, NZ_HOST), 1, nz_array_s(y, 2, NZ_HOST)));
  EXPECT(y[0] == 21 && y[1] == 54);

  OK(nz_matrix_from_csr_s(&T, 3, 3, t_offsets, t_columns, zeros, 1, NZ_HOST));
  OK(nz_matrix_update_values_s(T, t_narrow, NZ_HOST));
  OK(nz_solver_create(&solver, T, "cg", "jacobi"));
  OK(nz_solver_set(solver, "rtol", 1e-5));
  OK(nz_solve_s(solver, f, u, NZ_HOST, &result));
  EXPECT(result.status == NZ_CONVERGED && near(u[0], 1) && near(u[1], 2) && near(u[2], 3));
}

int main(void) {
  nz_matrix* T = NULL;
  const nz_status too_early = nz_synchronize();
  EXPECT(too_early == NZ_NOT_INITIALIZED);
  OK(nz_initialize_with(-1, 0, NULL));
  OK(nz_matrix_from_csr_d(&T, 3, 3, t_offsets, t_columns, t_values, 1, NZ_HOST));
  constants_keep_their_values();
  matrices_are_made_in_every_way();
  a_tuned_matrix_takes_new_values();
  vectors_stay_on_the_device(T);
  solvers_take_every_name(T);
  if (RELEASED_HAS_KOKKOS_KERNELS) multigrid_takes_its_options(T);
  if (RELEASED_HAS_FLOAT) {
    single_precision_has_its_own_functions();
  } else {
    puts("skipped: NONZERO_SCALARS leaves out float");
  }
  OK(nz_finalize());
  return failures > 0;
}

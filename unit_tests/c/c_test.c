/* The C interface, as a C99 program uses it. The argument names a folder for files.
 * Its parts are headers, so that one command builds it against an installed Nonzero. */
#include "columns_tests.h"
#include "constraints_tests.h"
#include "expect.h"
#include "fields_tests.h"
#include "options_tests.h"
#include "precondition_tests.h"
#include "right_answers_tests.h"
#include "saddle_point_tests.h"
#include "structures_tests.h"

static void host_arrays_are_copied(void) {
  int64_t from_one[] = {1, 3, 5}, rows = 0, entries = 0;
  int32_t j[] = {1, 3, 2, 3};
  double a[] = {1, 2, 3, 4}, y[] = {10, 10, 10};
  nz_matrix* R = NULL;
  OK(nz_matrix_from_csr64_d(&R, 2, 3, from_one, j, a, 1, NZ_HOST));
  from_one[1] = j[0] = 99;
  a[0] = NAN;
  OK(nz_multiply_d(R, NZ_OP_NONE, 2, x, 1, y, NZ_HOST));
  EXPECT(is(y, 24, 46, 10));
  y[0] = NAN;
  OK(nz_multiply_d(R, NZ_OP_TRANSPOSE, 1, x, 0, y, NZ_HOST));
  EXPECT(is(y, 1, 6, 10));
  OK(nz_matrix_shape(R, &rows, NULL, &entries));
  EXPECT(rows == 2 && entries == 4);
  OK(nz_matrix_destroy(R));
}

static void coo_takes_new_values_in_its_own_order(void) {
  const int32_t i[] = {2, 0, 1, 0}, j[] = {2, 0, 0, 0};
  const double first[] = {1, 2, 3, 4}, second[] = {5, 1, 7, 1};
  const char* choice = NULL;
  double y[3];
  nz_matrix* A = NULL;
  OK(nz_matrix_from_coo_d(&A, 3, 3, 4, i, j, first, 0, NZ_HOST));
  for (int tuned = 0; tuned < 2; ++tuned) {
    OK(nz_multiply_d(A, NZ_OP_NONE, 1, x, 0, y, NZ_HOST));
    EXPECT(is(y, 6, 3, 3));
    OK(nz_matrix_update_values_d(A, second, NZ_HOST));
    OK(nz_multiply_d(A, NZ_OP_NONE, 1, x, 0, y, NZ_HOST));
    EXPECT(is(y, 2, 7, 15));
    OK(nz_matrix_update_values_d(A, first, NZ_HOST));
    OK(nz_matrix_tune(A, tuned ? NULL : "v1:slices"));
    OK(nz_matrix_choice(A, &choice));
    EXPECT(tuned || strcmp(choice, "v1:slices") == 0);
  }
  REFUSED(nz_matrix_tune(A, "v1:origami"), NZ_INVALID_ARGUMENT, "origami");
}

static void single_precision_works(void) {
  const float a[] = {2, -1, -1, 2, -1, -1, 2}, in[] = {1, 2, 3};
  float out[] = {9, 9, 9}, solution[] = {0, 0, 0};
  double wide[3];
  nz_matrix* A = NULL;
  nz_solver* solver = NULL;
  nz_result result;
  if (nz_matrix_from_csr_s(&A, 3, 3, offsets, columns, a, 0, NZ_HOST) != NZ_SUCCESS) {
    EXPECT(strstr(nz_last_error(), "leaves out float") != NULL);
    printf("skipped: float is not compiled\n");
    return;
  }
  OK(nz_multiply_s(A, NZ_OP_NONE, 1, in, 0, out, NZ_HOST));
  EXPECT(out[0] == 0 && out[1] == 0 && out[2] == 4);
  REFUSED(nz_multiply_d(A, NZ_OP_NONE, 1, x, 0, wide, NZ_HOST), NZ_INVALID_ARGUMENT, "x holds double");
  OK(nz_solver_create(&solver, A, "cg", "none"));
  OK(nz_solver_set(solver, "rtol", 1e-5));
  OK(nz_solve_s(solver, out, solution, NZ_HOST, &result));
  EXPECT(result.status == NZ_CONVERGED && fabsf(solution[2] - 3) < 1e-4F);

  float mode[] = {0, 0, 0}, lambda = 0;
  const nz_columns one = nz_columns_s(mode, 3, 1, NZ_HOST);
  REFUSED(nz_solver_set_schur(solver, tridiagonal()), NZ_INVALID_ARGUMENT, "another precision");
  if (nz_solve_modes(solver, NULL, one, nz_array_s(&lambda, 1, NZ_HOST), &result) == NZ_SUCCESS) {
    EXPECT(fabs(lambda - (2 - sqrt(2))) < 1e-5);
  } else {
    EXPECT(strstr(nz_last_error(), "needs LAPACK") != NULL);
  }
}

static void each_vector_may_be_anywhere(void) {
  nz_matrix* A = tridiagonal();
  nz_vector *u = NULL, *v = NULL;
  void* data = NULL;
  double y[3];
  OK(nz_vector_create(&u, NZ_DOUBLE, 3));
  OK(nz_vector_create(&v, NZ_DOUBLE, 3));
  OK(nz_vector_data(v, &data));
  OK(nz_multiply(A, NZ_OP_NONE, 1, nz_array_d(x, 3, NZ_HOST), 1, nz_array_of(u)));
  OK(nz_multiply(A, NZ_OP_NONE, 1, nz_array_of(u), 0, nz_array_d(data, 3, NZ_DEVICE)));
  OK(nz_synchronize());
  OK(nz_copy(nz_array_of(v), nz_array_d(y, 3, NZ_HOST)));
  EXPECT(is(y, 0, -4, 8));
  REFUSED(nz_multiply(A, NZ_OP_NONE, 1, nz_array_of(u), 0, nz_array_of(u)), NZ_INVALID_ARGUMENT, "overlap");
  REFUSED(nz_copy(nz_array_of(v), nz_array_d(y, 2, NZ_HOST)), NZ_INVALID_ARGUMENT, "to has 2 elements");
  OK(nz_vector_destroy(v));
  REFUSED(nz_copy(nz_array_of(v), nz_array_of(u)), NZ_INVALID_HANDLE, "destroyed");
  REFUSED(nz_vector_create(&v, NZ_DOUBLE, (int64_t)1 << 61), NZ_OUT_OF_MEMORY, "out of memory");
}

static void a_solver_follows_its_matrix(void) {
  const double b[] = {0, 0, 4}, diagonal[] = {1, 0, 0, 2, 0, 0, 4}, singular[] = {1, 0, 0, 0, 0, 0, 4};
  const char* const methods[] = {"cg", "bicgstab", "gmres", "minres"};
  for (int m = 0; m < 4; ++m) {
    nz_matrix* A = tridiagonal();
    nz_solver* solver = NULL;
    nz_result result;
    double u[] = {0, 0, 0};
    OK(nz_solver_create(&solver, A, methods[m], "jacobi"));
    OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
    EXPECT(result.status == NZ_CONVERGED && result.relative_residual < 1e-8 && is(u, 1, 2, 3));

    OK(nz_matrix_tune(A, NULL));
    OK(nz_matrix_update_values_d(A, singular, NZ_HOST));
    REFUSED(nz_solve_d(solver, b, u, NZ_HOST, &result), NZ_INVALID_ARGUMENT, "row 1");
    EXPECT(is(u, 1, 2, 3));

    OK(nz_matrix_update_values_d(A, diagonal, NZ_HOST));
    OK(nz_matrix_destroy(A));
    OK(nz_solver_set(solver, "max_iterations", 1));
    OK(nz_solver_set(solver, "keep_preconditioner", 1));
    OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
    EXPECT(result.status == NZ_ITERATION_LIMIT);
    OK(nz_solver_set(solver, "keep_preconditioner", 0));
    OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
    EXPECT(result.status == NZ_CONVERGED && is(u, 0, 0, 1));
    REFUSED(nz_solver_set(solver, "restart", 0.5), NZ_INVALID_ARGUMENT, "whole number");
    REFUSED(nz_solver_set(solver, "speed", 1), NZ_INVALID_ARGUMENT, "'speed'");
    OK(nz_solver_destroy(solver));
  }
}

static void every_preconditioner_follows_tuning_and_options(void) {
  const double b[] = {0, 0, 4};
  const char* const names[] = {"block-jacobi", "chebyshev", "ilu", "gauss-seidel", "amg", "direct"};
  for (int k = 0; k < 6; ++k) {
    nz_matrix* A = tridiagonal();
    nz_solver* solver = NULL;
    nz_result result;
    double first[] = {0, 0, 0};
    if (nz_solver_create(&solver, A, "cg", names[k]) != NZ_SUCCESS ||
        nz_solve_d(solver, b, first, NZ_HOST, &result) != NZ_SUCCESS) {
      const char* const lack = strcmp(names[k], "direct") == 0 ? "MUMPS" : "Kokkos Kernels";
      EXPECT((k == 3 || k == 5) && strstr(nz_last_error(), lack) != NULL);
      printf("skipped: %s needs %s\n", names[k], lack);
      continue;
    }
    for (int step = 0; step < 3; ++step) {
      double u[] = {0, 0, 0};
      if (step == 1) OK(nz_matrix_tune(A, NULL));
      OK(nz_solver_set(solver, "block_size", step == 2 ? 3 : 1));
      OK(nz_solver_set(solver, "strength_threshold", step == 2 ? 0.1 : 0.02));
      OK(nz_solve_d(solver, b, u, NZ_HOST, &result));
      EXPECT(result.status == NZ_CONVERGED && is(u, 1, 2, 3));
      if (k == 0) EXPECT(result.iterations == (step == 2 ? 1 : 3));
    }
    REFUSED(nz_solver_set(solver, "strength_threshold", 2), NZ_INVALID_ARGUMENT, "from 0 to 1");
  }
}

/* Two nodes in a plane. */
static void multigrid_takes_coordinates(void) {
  const int32_t indices[] = {0, 1, 2, 3};
  const double a[] = {1, 2, 4, 8}, coordinates[] = {0, 0, 1, 1};
  double u[] = {0, 0, 0, 0};
  nz_matrix* A = NULL;
  nz_solver* solver = NULL;
  nz_result result;
  OK(nz_matrix_from_coo_d(&A, 4, 4, 4, indices, indices, a, 0, NZ_HOST));
  OK(nz_solver_create(&solver, A, "cg", "amg"));
  REFUSED(nz_solver_set_coordinates(solver, 3, nz_array_d(coordinates, 4, NZ_HOST)), NZ_INVALID_ARGUMENT, "4 rows");
  OK(nz_solver_set_coordinates(solver, 2, nz_array_d(coordinates, 4, NZ_HOST)));
  OK(nz_solve_d(solver, a, u, NZ_HOST, &result));
  EXPECT(result.status == NZ_CONVERGED && result.iterations == 1 && is(u, 1, 1, 1));
}

static void a_file_is_read(const char* folder) {
  char path[4096];
  nz_matrix* A = NULL;
  double y[] = {0, 0, 0};
  snprintf(path, sizeof path, "%s/c_test.mtx", folder);
  FILE* file = fopen(path, "w");
  EXPECT(file != NULL);
  if (file == NULL) return;
  fputs("%%MatrixMarket matrix coordinate real symmetric\n3 3 1\n3 1 5\n", file);
  fclose(file);
  OK(nz_matrix_read(&A, path, NZ_DOUBLE));
  OK(nz_multiply_d(A, NZ_OP_NONE, 1, x, 0, y, NZ_HOST));
  EXPECT(is(y, 15, 0, 5));
  remove(path);
  REFUSED(nz_matrix_read(&A, path, NZ_DOUBLE), NZ_INVALID_ARGUMENT, "c_test.mtx");
}

static void bad_input_leaves_the_outputs(void) {
  const int32_t from_one[] = {1, 3, 6, 8}, falling[] = {0, 5, 2, 7};
  nz_matrix *A = NULL, *T = tridiagonal();
  nz_solver* solver = NULL;
  double y[] = {7, 7, 7};
  REFUSED(nz_matrix_from_csr_d(&A, 3, 3, from_one, columns, values, 0, NZ_HOST), NZ_INVALID_ARGUMENT,
          "index base is 0");
  REFUSED(nz_matrix_from_csr_d(&A, 3, 3, from_one, columns, values, 1, NZ_HOST), NZ_INVALID_ARGUMENT, "from 1 to 3");
  REFUSED(nz_matrix_from_csr_d(&A, 3, 3, offsets, columns, values, 2, NZ_HOST), NZ_INVALID_ARGUMENT, "0 or 1");
  REFUSED(nz_matrix_from_csr_d(&A, 3, 3, falling, columns, values, 0, NZ_HOST), NZ_INVALID_ARGUMENT, "element 2");
  REFUSED(nz_matrix_from_csr_d(&A, 3, 3, offsets, NULL, values, 0, NZ_HOST), NZ_INVALID_ARGUMENT, "columns is null");
  REFUSED(nz_matrix_from_csr_d(&A, -1, 3, offsets, columns, values, 0, NZ_HOST), NZ_INVALID_ARGUMENT, "rows is -1");
  REFUSED(nz_matrix_from_csr_d(&A, 3, 3, offsets, columns, values, 0, 7), NZ_INVALID_ARGUMENT, "NZ_HOST");
  REFUSED(nz_solver_create(&solver, T, "sor", "none"), NZ_INVALID_ARGUMENT, "'sor'");
  REFUSED(nz_solver_create(&solver, T, "cg", "magic"), NZ_INVALID_ARGUMENT, "'magic'");
  REFUSED(nz_multiply_d(NULL, NZ_OP_NONE, 1, x, 0, y, NZ_HOST), NZ_INVALID_HANDLE, "A is null");
  REFUSED(nz_multiply_d(T, 5, 1, x, 0, y, NZ_HOST), NZ_INVALID_ARGUMENT, "op is 5");
  REFUSED(nz_multiply_d(T, NZ_OP_NONE, 1, y, 0, y, NZ_HOST), NZ_INVALID_ARGUMENT, "overlap");
  REFUSED(nz_solver_destroy((nz_solver*)T), NZ_INVALID_HANDLE, "another kind");
  OK(nz_matrix_destroy(T));
  tridiagonal();
  REFUSED(nz_multiply_d(T, NZ_OP_NONE, 1, x, 0, y, NZ_HOST), NZ_INVALID_HANDLE, "destroyed");
  REFUSED(nz_matrix_destroy(T), NZ_INVALID_HANDLE, "destroyed");
  EXPECT(A == NULL && solver == NULL && is(y, 7, 7, 7));
}

int main(int argc, char** argv) {
  REFUSED(nz_synchronize(), NZ_NOT_INITIALIZED, "nz_initialize has not");
  REFUSED(nz_initialize_with(1000, 0, NULL), NZ_INVALID_ARGUMENT, "device is 1000");
  OK(nz_initialize_with(0, 2, NULL));
  REFUSED(nz_initialize(), NZ_INVALID_ARGUMENT, "called before");
  host_arrays_are_copied();
  coo_takes_new_values_in_its_own_order();
  single_precision_works();
  each_vector_may_be_anywhere();
  a_solver_follows_its_matrix();
  every_preconditioner_follows_tuning_and_options();
  multigrid_takes_coordinates();
  multigrid_takes_its_options();
  options_follow_a_name();
  multigrid_keeps_a_given_near_null_space();
  chebyshev_with_the_eigenvalues_as_roots_is_exact();
  gauss_seidel_takes_sweeps_and_relaxation();
  a_monitor_sees_each_iteration_and_can_stop();
  the_preconditioner_alone_follows_its_matrix();
  minres_gets_the_symmetric_form_of_a_saddle_point();
  multigrid_alone_is_linear_even_after_a_solve();
  an_exact_schur_complement_takes_three_iterations();
  constraints_with_a_diagonal_are_found_or_listed();
  edge_elements_need_their_gradient_and_their_vertices();
  a_frame_takes_coordinates_with_rotations();
  dofs_by_component_take_their_nodes_and_gaps();
  each_column_has_its_own_result();
  columns_may_lie_in_any_way();
  bad_columns_are_refused();
  a_grid_has_its_exact_modes();
  a_constrained_matrix_follows_tuning_and_new_values();
  columns_share_fixed_values_or_have_their_own();
  a_later_list_wins_on_a_shared_dof();
  ties_are_followed_and_eliminated();
  a_constrained_bar_has_only_its_own_modes();
  misused_constraints_are_refused();
  a_penalty_hides_no_row();
  a_multiplier_is_met_on_its_own_scale();
  a_triangle_is_refused_until_it_is_mirrored();
  a_failed_column_names_its_cause();
  a_file_is_read(argc > 1 ? argv[1] : ".");
  bad_input_leaves_the_outputs();
  nz_matrix* still_open = tridiagonal();
  OK(nz_finalize());
  REFUSED(nz_matrix_destroy(still_open), NZ_NOT_INITIALIZED, "finalized");
  REFUSED(nz_initialize(), NZ_NOT_INITIALIZED, "cannot start again");
  return failures > 0;
}

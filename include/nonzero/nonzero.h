/* The C interface: load a matrix once, then multiply and solve with it. docs/c.md is its manual.
 *
 * A call that fails returns a status, leaves its outputs untouched, and sets nz_last_error().
 * A result in host memory is ready on return; one in device memory is enqueued on the stream. */
#ifndef NONZERO_H
#define NONZERO_H

/* NOLINTBEGIN(modernize-use-using): this is C */
#include <nonzero/version.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int nz_status;
enum { NZ_SUCCESS, NZ_INVALID_ARGUMENT, NZ_INVALID_HANDLE, NZ_NOT_INITIALIZED, NZ_OUT_OF_MEMORY, NZ_FAILURE };

/* The message of this thread's last failed call. */
const char* nz_last_error(void);

/* ---- Starting and ending ---- */

/* Starts Kokkos, unless the application has. */
nz_status nz_initialize(void);

/* device -1 and threads 0 leave the choice to Kokkos. stream is a cudaStream_t, or NULL. */
nz_status nz_initialize_with(int device, int threads, void* stream);

/* Releases every handle, and ends Kokkos if nz_initialize started it. */
nz_status nz_finalize(void);

/* Waits until every result is ready. */
nz_status nz_synchronize(void);

/* ---- Arrays, and vectors that stay on the device ---- */

typedef int nz_type;
enum { NZ_FLOAT, NZ_DOUBLE, NZ_INT32, NZ_INT64 };

/* Without a GPU, device memory is the host's. */
typedef int nz_memory;
enum { NZ_HOST, NZ_DEVICE, NZ_VECTOR };

/* Any argument of the functions whose names have no _s or _d. They check its length. */
typedef struct nz_array {
  const void* data; /* written to if it is an output; for NZ_VECTOR, the handle */
  int64_t length;
  int64_t stride; /* in elements; 1 for no gaps */
  nz_type type;
  nz_memory memory;
} nz_array;

/* As a length: whatever the call needs, unchecked. */
#define NZ_ANY_LENGTH INT64_MIN

typedef struct nz_vector nz_vector;

nz_array nz_array_s(const float* data, int64_t length, nz_memory memory);
nz_array nz_array_d(const double* data, int64_t length, nz_memory memory);
nz_array nz_array_of(const nz_vector* v);

/* Filled with zeros. */
nz_status nz_vector_create(nz_vector** v, nz_type type, int64_t length);
/* Its device memory, for the application's own kernels. */
nz_status nz_vector_data(const nz_vector* v, void** data);
nz_status nz_vector_destroy(nz_vector* v);

nz_status nz_copy(nz_array from, nz_array to);

/* Several vectors. Column k is as the first, but starts k * step elements after it. */
typedef struct nz_columns {
  nz_array first;
  int64_t count;
  int64_t step;
} nz_columns;

/* One column after the other, with no gaps. */
nz_columns nz_columns_s(const float* data, int64_t rows, int64_t count, nz_memory memory);
nz_columns nz_columns_d(const double* data, int64_t rows, int64_t count, nz_memory memory);

/* ---- Matrices ---- */

typedef struct nz_matrix nz_matrix;

/* base is 0 or 1. NZ_HOST arrays are copied. NZ_DEVICE arrays are shared and must outlive the matrix, but for
 * indices of base 1, which are converted. */
nz_status nz_matrix_from_csr_s(nz_matrix** A, int64_t rows, int64_t cols, const int32_t* offsets,
                               const int32_t* columns, const float* values, int base, nz_memory memory);
nz_status nz_matrix_from_csr_d(nz_matrix** A, int64_t rows, int64_t cols, const int32_t* offsets,
                               const int32_t* columns, const double* values, int base, nz_memory memory);
nz_status nz_matrix_from_csr64_s(nz_matrix** A, int64_t rows, int64_t cols, const int64_t* offsets,
                                 const int32_t* columns, const float* values, int base, nz_memory memory);
nz_status nz_matrix_from_csr64_d(nz_matrix** A, int64_t rows, int64_t cols, const int64_t* offsets,
                                 const int32_t* columns, const double* values, int base, nz_memory memory);
nz_status nz_matrix_from_csr(nz_matrix** A, int64_t rows, int64_t cols, nz_array offsets, nz_array columns,
                             nz_array values, int base);

/* Entries may come in any order, and repeats add up. */
nz_status nz_matrix_from_coo_s(nz_matrix** A, int64_t rows, int64_t cols, int64_t entries, const int32_t* row_indices,
                               const int32_t* columns, const float* values, int base, nz_memory memory);
nz_status nz_matrix_from_coo_d(nz_matrix** A, int64_t rows, int64_t cols, int64_t entries, const int32_t* row_indices,
                               const int32_t* columns, const double* values, int base, nz_memory memory);
nz_status nz_matrix_from_coo(nz_matrix** A, int64_t rows, int64_t cols, nz_array row_indices, nz_array columns,
                             nz_array values, int base);

/* Across ranks; nonzero_mpi.h has the forms with pointers. comm is a Fortran handle, as from MPI_Comm_c2f. */
nz_status nz_matrix_from_rows(nz_matrix** A, int comm, int64_t rows, int64_t cols, nz_array offsets, nz_array columns,
                              nz_array values, int base);

/* Matrix Market, plain or gzip. The entries are then in the order of rows and columns. */
nz_status nz_matrix_read(nz_matrix** A, const char* path, nz_type type);

/* The symmetric matrix of which U is the upper or the lower half, with the diagonal. It keeps U alive, and new values
 * for either, in the order of U's entries, are new values for both. */
nz_status nz_matrix_from_triangle(nz_matrix** A, const nz_matrix* U);

/* Copies the entries out, sorted, with repeats summed, and across ranks with global columns. Indices have 32 or 64
 * bits. The arrays may be longer than needed: nz_matrix_shape's entries are enough. */
nz_status nz_matrix_to_csr(const nz_matrix* A, nz_array offsets, nz_array columns, nz_array values, int base);

/* Any of the outputs may be NULL. */
nz_status nz_matrix_shape(const nz_matrix* A, int64_t* rows, int64_t* cols, int64_t* entries);

/* Finds the fastest layout; or builds the one in choice, unless that is NULL or empty. */
nz_status nz_matrix_tune(nz_matrix* A, const char* choice);
/* Empty for an untuned matrix. It is valid until A next changes. */
nz_status nz_matrix_choice(const nz_matrix* A, const char** choice);

/* One value for each entry that A was made from, in that order. */
nz_status nz_matrix_update_values_s(nz_matrix* A, const float* values, nz_memory memory);
nz_status nz_matrix_update_values_d(nz_matrix* A, const double* values, nz_memory memory);
nz_status nz_matrix_update_values(nz_matrix* A, nz_array values);

nz_status nz_matrix_destroy(nz_matrix* A);

typedef int nz_op;
enum { NZ_OP_NONE, NZ_OP_TRANSPOSE };

/* y = alpha op(A) x + beta y */
nz_status nz_multiply_s(const nz_matrix* A, nz_op op, float alpha, const float* x, float beta, float* y,
                        nz_memory memory);
nz_status nz_multiply_d(const nz_matrix* A, nz_op op, double alpha, const double* x, double beta, double* y,
                        nz_memory memory);
nz_status nz_multiply(const nz_matrix* A, nz_op op, double alpha, nz_array x, double beta, nz_array y);

/* ---- Constraints: u(dofs) = ties u + g ---- */

/* K with constraints, for nz_solve_fixed_at and nz_solve_modes. It keeps K and ties alive, follows them through tuning
 * and new values, and never changes their entries. dofs are rows of K, of 32 or 64 bits, and are copied. Across ranks,
 * each lists its own, with `base` as the number of its first row. ties is NULL, or has a row for each of dofs, and a
 * column for each row of the whole K. An empty row is a fixed dof.
 * If K is constrained itself, dofs is a further list, which wins on a shared dof. Whatever has a row for each dof then
 * has them list after list. So has ties, which only the last list may come with. */
nz_status nz_matrix_constrain(nz_matrix** A, const nz_matrix* K, nz_array dofs, const nz_matrix* ties, int base);

/* The force K u - f that holds each of the dofs. */
nz_status nz_reactions(const nz_matrix* A, nz_columns f, nz_columns u, nz_columns forces);

/* u(dofs) = ties u + g, as for the start of Newton's method. */
nz_status nz_impose(const nz_matrix* A, nz_columns u, nz_columns g);

/* The Euclidean norm of a residual over the free dofs, to which the tied ones have passed their forces. */
nz_status nz_free_norm(const nz_matrix* A, nz_array r, double* norm);

/* A new system without constraints that has the same solution, for nz_matrix_to_csr and another library's solver. */
nz_status nz_eliminate(const nz_matrix* A, nz_columns f, nz_columns g, nz_matrix** Ke, nz_columns fe);

/* ---- Solvers ---- */

typedef struct nz_solver nz_solver;

enum {
  NZ_CONVERGED,
  NZ_ITERATION_LIMIT,
  NZ_STAGNATION,
  NZ_BREAKDOWN,
  NZ_NOT_POSITIVE_DEFINITE,
  NZ_NOT_FINITE,
  NZ_STOPPED /* by the monitor */
};

typedef struct nz_result {
  int status; /* NZ_CONVERGED, or why not */
  int iterations;
  double relative_residual;
} nz_result;

/* Each is a name and any options, such as "gmres rtol=1e-6" and "amg degree=3"; docs/options.md lists them. A solver
 * follows its matrix through tuning and new values, and keeps it alive. */
nz_status nz_solver_create(nz_solver** solver, const nz_matrix* A, const char* method, const char* preconditioner);

/* Any option that is a number, by its name in C++. */
nz_status nz_solver_set(nz_solver* solver, const char* option, double value);

/* The values of the option "smoother". */
enum { NZ_CHEBYSHEV, NZ_L1_JACOBI };

/* For "amg" on elasticity: the 2 or 3 coordinates of each node in turn, in the matrix's precision. They are copied.
 * For "saddle-point" they are those of K's nodes, and for "auxiliary-space" those of the gradient's columns. */
nz_status nz_solver_set_coordinates(nz_solver* solver, int axes, nz_array coordinates);

/* The same for shells and beams, whose nodes have their rotations after their displacements. */
nz_status nz_solver_set_shell_coordinates(nz_solver* solver, int axes, nz_array coordinates);

/* The option "nodes": for each row, its node's number, from 0 to below 2^31 - 1. They have 32 or 64 bits, and are
 * copied. */
nz_status nz_solver_set_nodes(nz_solver* solver, nz_array nodes);

/* In place of coordinates: the vectors that the matrix, or K, nearly annihilates. They are copied. */
nz_status nz_solver_set_near_null_space(nz_solver* solver, nz_columns vectors);

/* For "saddle-point" on [K B'; B -C]: the rows of B, in place of those that the diagonal shows. They
 * have 32 or 64 bits, and are copied. Across ranks, each lists its own, with `base` as the number of its first row. */
nz_status nz_solver_set_constraints(nz_solver* solver, nz_array constraints, int base);

/* Any option that is a matrix, by its name in C++. The solver follows it as it does A. */
nz_status nz_solver_set_matrix(nz_solver* solver, const char* option, const nz_matrix* matrix);

/* The option "schur" of "saddle-point": a positive definite matrix that stands for B K^-1 B' + C. */
nz_status nz_solver_set_schur(nz_solver* solver, const nz_matrix* schur);

typedef struct nz_iteration {
  int number; /* 0 for the initial guess */
  int column; /* of b */
  double residual, relative_residual;
} nz_iteration;

/* Returns 0 to stop the solve. It cannot call Nonzero. */
typedef int (*nz_monitor)(const nz_iteration* iteration, void* context);

/* NULL removes it. */
nz_status nz_solver_set_monitor(nz_solver* solver, nz_monitor monitor, void* context);

/* x is the initial guess, and is ready on return. Not converging is a result, and no failure. */
nz_status nz_solve_s(nz_solver* solver, const float* b, float* x, nz_memory memory, nz_result* result);
nz_status nz_solve_d(nz_solver* solver, const double* b, double* x, nz_memory memory, nz_result* result);
nz_status nz_solve(nz_solver* solver, nz_array b, nz_array x, nz_result* result);

/* A system in each column. `results` has `result_count` elements, one for each. */
nz_status nz_solve_columns(nz_solver* solver, nz_columns b, nz_columns x, nz_result* results, int64_t result_count);

/* The same for a constrained matrix. g has a row for each of its dofs, and one column, or one for each of b's. */
nz_status nz_solve_fixed_at(nz_solver* solver, nz_columns b, nz_columns x, nz_columns g, nz_result* results,
                            int64_t result_count);

/* The smallest eigenvalues of A x = lambda M x, ascending, and their vectors: one for each column of x, which is the
 * initial guess or zero. M may be NULL. It runs LOBPCG with the solver's preconditioner, tolerances and limit, and
 * needs LAPACK. The result has the largest of the residuals. */
nz_status nz_solve_modes(nz_solver* solver, const nz_matrix* M, nz_columns x, nz_array eigenvalues, nz_result* result);

/* z = M r, or z = M' r: the solver's preconditioner alone, for the application's own method. It is set up and updated
 * as by a solve. z may be r itself. */
nz_status nz_solver_precondition(nz_solver* solver, nz_array r, nz_array z);
nz_status nz_solver_precondition_transposed(nz_solver* solver, nz_array r, nz_array z);

/* Why that column of the last solve failed, and what to try; or empty. Modes have only the column 0. The text lives as
 * long as the program. */
nz_status nz_solver_cause(const nz_solver* solver, int64_t column, const char** cause);

/* The preconditioner as it was last used, for people; empty before that. It is valid until the solver is next
 * asked for it, or destroyed. */
nz_status nz_solver_report(nz_solver* solver, const char** report);

nz_status nz_solver_destroy(nz_solver* solver);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using) */

#endif

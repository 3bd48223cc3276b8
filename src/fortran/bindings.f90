! The C interface as Fortran sees it.
module nonzero_bindings
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: NZ_SUCCESS = 0, NZ_INVALID_ARGUMENT = 1, NZ_INVALID_HANDLE = 2, &
                               NZ_NOT_INITIALIZED = 3, NZ_OUT_OF_MEMORY = 4, NZ_FAILURE = 5
  integer(c_int), parameter :: NZ_FLOAT = 0, NZ_DOUBLE = 1, NZ_INT32 = 2, NZ_INT64 = 3
  integer(c_int), parameter :: NZ_HOST = 0, NZ_DEVICE = 1, NZ_HANDLE = 2
  integer(c_int), parameter :: NZ_CONVERGED = 0, NZ_ITERATION_LIMIT = 1, NZ_STAGNATION = 2, NZ_BREAKDOWN = 3, &
                               NZ_NOT_POSITIVE_DEFINITE = 4, NZ_NOT_FINITE = 5, NZ_STOPPED = 6
  integer(c_int), parameter :: NZ_CHEBYSHEV = 0, NZ_L1_JACOBI = 1

  type, bind(c) :: nz_array
    type(c_ptr) :: data
    integer(c_int64_t) :: length, stride
    integer(c_int) :: type, memory
  end type

  type, bind(c) :: nz_columns
    type(nz_array) :: first
    integer(c_int64_t) :: count, step
  end type

  type, bind(c) :: nz_iteration
    integer(c_int) :: number, column
    real(c_double) :: residual, relative_residual
  end type

  type, bind(c) :: nz_result
    integer(c_int) :: status, iterations
    real(c_double) :: relative_residual
  end type

  abstract interface
    integer(c_int) function destroy_call(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
  end interface

  ! Each is written out: gfortran 12 loses `value` in a procedure statement that names an abstract interface.
  interface
    integer(c_int) function c_finalize() bind(c, name='nz_finalize')
      import
    end function
    integer(c_int) function c_synchronize() bind(c, name='nz_synchronize')
      import
    end function
    integer(c_int) function c_vector_destroy(handle) bind(c, name='nz_vector_destroy')
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_matrix_destroy(handle) bind(c, name='nz_matrix_destroy')
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_solver_destroy(handle) bind(c, name='nz_solver_destroy')
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function c_vector_data(handle, answer) bind(c, name='nz_vector_data')
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(inout) :: answer
    end function
    integer(c_int) function c_matrix_choice(handle, answer) bind(c, name='nz_matrix_choice')
      import
      type(c_ptr), value :: handle
      type(c_ptr), intent(inout) :: answer
    end function
    integer(c_int) function c_matrix_from_csr(A, rows, cols, offsets, columns, values, base) &
      bind(c, name='nz_matrix_from_csr')
      import
      type(c_ptr), intent(inout) :: A
      integer(c_int64_t), value :: rows, cols
      type(nz_array), value :: offsets, columns, values
      integer(c_int), value :: base
    end function
    integer(c_int) function c_matrix_from_coo(A, rows, cols, row_indices, columns, values, base) &
      bind(c, name='nz_matrix_from_coo')
      import
      type(c_ptr), intent(inout) :: A
      integer(c_int64_t), value :: rows, cols
      type(nz_array), value :: row_indices, columns, values
      integer(c_int), value :: base
    end function
    type(c_ptr) function c_last_error() bind(c, name='nz_last_error')
      import
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_initialize(device, threads, stream) bind(c, name='nz_initialize_with')
      import
      integer(c_int), value :: device, threads
      type(c_ptr), value :: stream
    end function
    integer(c_int) function c_vector_create(v, type, length) bind(c, name='nz_vector_create')
      import
      type(c_ptr), intent(inout) :: v
      integer(c_int), value :: type
      integer(c_int64_t), value :: length
    end function
    integer(c_int) function c_copy(from, to) bind(c, name='nz_copy')
      import
      type(nz_array), value :: from, to
    end function
    integer(c_int) function c_matrix_from_rows(A, comm, rows, cols, offsets, columns, values, base) &
      bind(c, name='nz_matrix_from_rows')
      import
      type(c_ptr), intent(inout) :: A
      integer(c_int), value :: comm, base
      integer(c_int64_t), value :: rows, cols
      type(nz_array), value :: offsets, columns, values
    end function
    integer(c_int) function c_matrix_read(A, path, type) bind(c, name='nz_matrix_read')
      import
      type(c_ptr), intent(inout) :: A
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: type
    end function
    integer(c_int) function c_matrix_from_triangle(A, U) bind(c, name='nz_matrix_from_triangle')
      import
      type(c_ptr), intent(inout) :: A
      type(c_ptr), value :: U
    end function
    integer(c_int) function c_matrix_to_csr(A, offsets, columns, values, base) bind(c, name='nz_matrix_to_csr')
      import
      type(c_ptr), value :: A
      type(nz_array), value :: offsets, columns, values
      integer(c_int), value :: base
    end function
    integer(c_int) function c_matrix_constrain(A, K, dofs, ties, base) bind(c, name='nz_matrix_constrain')
      import
      type(c_ptr), intent(inout) :: A
      type(c_ptr), value :: K, ties
      type(nz_array), value :: dofs
      integer(c_int), value :: base
    end function
    integer(c_int) function c_reactions(A, f, u, forces) bind(c, name='nz_reactions')
      import
      type(c_ptr), value :: A
      type(nz_columns), value :: f, u, forces
    end function
    integer(c_int) function c_impose(A, u, g) bind(c, name='nz_impose')
      import
      type(c_ptr), value :: A
      type(nz_columns), value :: u, g
    end function
    integer(c_int) function c_free_norm(A, r, norm) bind(c, name='nz_free_norm')
      import
      type(c_ptr), value :: A
      type(nz_array), value :: r
      real(c_double), intent(inout) :: norm
    end function
    integer(c_int) function c_eliminate(A, f, g, Ke, fe) bind(c, name='nz_eliminate')
      import
      type(c_ptr), value :: A
      type(nz_columns), value :: f, g, fe
      type(c_ptr), intent(inout) :: Ke
    end function
    integer(c_int) function c_matrix_shape(A, rows, cols, entries) bind(c, name='nz_matrix_shape')
      import
      type(c_ptr), value :: A
      integer(c_int64_t), intent(inout) :: rows, cols, entries
    end function
    integer(c_int) function c_matrix_tune(A, choice) bind(c, name='nz_matrix_tune')
      import
      type(c_ptr), value :: A
      character(kind=c_char), intent(in) :: choice(*)
    end function
    integer(c_int) function c_matrix_update_values(A, values) bind(c, name='nz_matrix_update_values')
      import
      type(c_ptr), value :: A
      type(nz_array), value :: values
    end function
    integer(c_int) function c_multiply(A, op, alpha, x, beta, y) bind(c, name='nz_multiply')
      import
      type(c_ptr), value :: A
      integer(c_int), value :: op
      real(c_double), value :: alpha, beta
      type(nz_array), value :: x, y
    end function
    integer(c_int) function c_solver_create(solver, A, method, preconditioner) bind(c, name='nz_solver_create')
      import
      type(c_ptr), intent(inout) :: solver
      type(c_ptr), value :: A
      character(kind=c_char), intent(in) :: method(*), preconditioner(*)
    end function
    integer(c_int) function c_solver_set(solver, option, value) bind(c, name='nz_solver_set')
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: option(*)
      real(c_double), value :: value
    end function
    integer(c_int) function c_solver_set_coordinates(solver, axes, coordinates) bind(c, name='nz_solver_set_coordinates')
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: axes
      type(nz_array), value :: coordinates
    end function
    integer(c_int) function c_solver_set_shell_coordinates(solver, axes, coordinates) &
        bind(c, name='nz_solver_set_shell_coordinates')
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: axes
      type(nz_array), value :: coordinates
    end function
    integer(c_int) function c_solver_set_nodes(solver, nodes) bind(c, name='nz_solver_set_nodes')
      import
      type(c_ptr), value :: solver
      type(nz_array), value :: nodes
    end function
    integer(c_int) function c_solver_set_near_null_space(solver, vectors) bind(c, name='nz_solver_set_near_null_space')
      import
      type(c_ptr), value :: solver
      type(nz_columns), value :: vectors
    end function
    integer(c_int) function c_solver_set_constraints(solver, constraints, base) bind(c, name='nz_solver_set_constraints')
      import
      type(c_ptr), value :: solver
      type(nz_array), value :: constraints
      integer(c_int), value :: base
    end function
    integer(c_int) function c_solver_set_matrix(solver, option, matrix) bind(c, name='nz_solver_set_matrix')
      import
      type(c_ptr), value :: solver, matrix
      character(kind=c_char), intent(in) :: option(*)
    end function
    integer(c_int) function c_solver_set_schur(solver, schur) bind(c, name='nz_solver_set_schur')
      import
      type(c_ptr), value :: solver, schur
    end function
    integer(c_int) function c_solver_set_monitor(solver, monitor, context) bind(c, name='nz_solver_set_monitor')
      import
      type(c_ptr), value :: solver, context
      type(c_funptr), value :: monitor
    end function
    integer(c_int) function c_precondition(solver, r, z) bind(c, name='nz_solver_precondition')
      import
      type(c_ptr), value :: solver
      type(nz_array), value :: r, z
    end function
    integer(c_int) function c_precondition_transposed(solver, r, z) bind(c, name='nz_solver_precondition_transposed')
      import
      type(c_ptr), value :: solver
      type(nz_array), value :: r, z
    end function
    integer(c_int) function c_solver_report(solver, answer) bind(c, name='nz_solver_report')
      import
      type(c_ptr), value :: solver
      type(c_ptr), intent(inout) :: answer
    end function
    integer(c_int) function c_solve_columns(solver, b, x, results, result_count) bind(c, name='nz_solve_columns')
      import
      type(c_ptr), value :: solver
      type(nz_columns), value :: b, x
      type(nz_result), intent(inout) :: results(*)
      integer(c_int64_t), value :: result_count
    end function
    integer(c_int) function c_solve_fixed_at(solver, b, x, g, results, result_count) bind(c, name='nz_solve_fixed_at')
      import
      type(c_ptr), value :: solver
      type(nz_columns), value :: b, x, g
      type(nz_result), intent(inout) :: results(*)
      integer(c_int64_t), value :: result_count
    end function
    integer(c_int) function c_solver_cause(solver, column, answer) bind(c, name='nz_solver_cause')
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: column
      type(c_ptr), intent(inout) :: answer
    end function
    integer(c_int) function c_solve_modes(solver, M, x, eigenvalues, result) bind(c, name='nz_solve_modes')
      import
      type(c_ptr), value :: solver, M
      type(nz_columns), value :: x
      type(nz_array), value :: eigenvalues
      type(nz_result), intent(inout) :: result
    end function
    integer(c_int) function c_solve(solver, b, x, result) bind(c, name='nz_solve')
      import
      type(c_ptr), value :: solver
      type(nz_array), value :: b, x
      type(nz_result), intent(inout) :: result
    end function
  end interface

end module

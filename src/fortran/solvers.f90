! nz_solver. In the names of its specific procedures, s and d are arrays of a precision, and v is an nz_vector.
module nonzero_solvers
  use nonzero_passing
  use nonzero_matrices
  use nonzero_monitors
  use nonzero_vectors
  implicit none
  private
  public :: nz_solver

  type :: nz_solver
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create, set, set_nodes, set_constraints, set_matrix, set_schur, cause, destroy
    procedure :: report => report_preconditioner
    procedure, private :: set_coordinates_s, set_coordinates_d
    generic :: set_coordinates => set_coordinates_s, set_coordinates_d
    procedure, private :: set_near_null_space_s, set_near_null_space_d
    generic :: set_near_null_space => set_near_null_space_s, set_near_null_space_d
    procedure, private :: solve_ss, solve_dd, solve_vv, solve_sv, solve_dv, solve_vs, solve_vd
    generic :: solve => solve_ss, solve_dd, solve_vv, solve_sv, solve_dv, solve_vs, solve_vd
    procedure, private :: solve_columns_s, solve_columns_d
    generic :: solve => solve_columns_s, solve_columns_d
    procedure, private :: solve_modes_s, solve_modes_d
    generic :: solve_modes => solve_modes_s, solve_modes_d
    procedure, private :: precondition_ss, precondition_dd, precondition_vv
    generic :: precondition => precondition_ss, precondition_dd, precondition_vv
    procedure, private :: precondition_s, precondition_d, precondition_v
    generic :: precondition => precondition_s, precondition_d, precondition_v
  end type

contains

  subroutine create(solver, A, method, preconditioner, stat, errmsg)
    class(nz_solver), intent(inout) :: solver
    type(nz_matrix), intent(in) :: A
    character(*), intent(in) :: method, preconditioner
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: created
    created = c_null_ptr
    call check(c_solver_create(created, A%handle, trim(method)//c_null_char, trim(preconditioner)//c_null_char), &
               stat, errmsg)
    call replace(solver%handle, created, c_solver_destroy)
  end subroutine

  subroutine set(solver, option, value, stat, errmsg)
    use, intrinsic :: ieee_arithmetic, only: ieee_value, ieee_quiet_nan
    class(nz_solver), intent(inout) :: solver
    character(*), intent(in) :: option
    class(*), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double) :: number
    integer(c_int) :: status
    logical :: known
    known = .true.
    select type (value)
    type is (logical)
      number = merge(1, 0, value)
    class default
      number = as_double(value, 0.0_c_double, known)
    end select
    if (.not. known) number = ieee_value(number, ieee_quiet_nan)  ! which the other ranks then refuse too
    status = c_solver_set(solver%handle, trim(option)//c_null_char, number)
    if (known) then
      call check(status, stat, errmsg)
    else
      call report(NZ_INVALID_ARGUMENT, 'set: '//trim(option)//' must be real, integer or logical', stat, errmsg)
    end if
  end subroutine

  subroutine set_coordinates_s(solver, coordinates, stat, errmsg, rotations)
    real(c_float), intent(in) :: coordinates(:, :)
    include 'set_coordinates.inc'
  end subroutine

  subroutine set_coordinates_d(solver, coordinates, stat, errmsg, rotations)
    real(c_double), intent(in) :: coordinates(:, :)
    include 'set_coordinates.inc'
  end subroutine

  subroutine set_near_null_space_s(solver, vectors, memory, stat, errmsg)
    real(c_float), intent(in), target :: vectors(:, :)
    include 'set_near_null_space.inc'
  end subroutine

  subroutine set_near_null_space_d(solver, vectors, memory, stat, errmsg)
    real(c_double), intent(in), target :: vectors(:, :)
    include 'set_near_null_space.inc'
  end subroutine

  subroutine set_nodes(solver, nodes, memory, stat, errmsg)
    class(nz_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in), target :: nodes(:)
    integer, intent(in), optional :: memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_solver_set_nodes(solver%handle, describe(nodes, memory)), stat, errmsg)
  end subroutine

  subroutine set_constraints(solver, constraints, base, memory, stat, errmsg)
    class(nz_solver), intent(inout) :: solver
    integer(c_int32_t), intent(in), target :: constraints(:)
    integer, intent(in), optional :: base, memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_solver_set_constraints(solver%handle, describe(constraints, memory), given_or(base, 1)), stat, errmsg)
  end subroutine

  subroutine set_matrix(solver, option, matrix, stat, errmsg)
    class(nz_solver), intent(inout) :: solver
    character(*), intent(in) :: option
    type(nz_matrix), intent(in) :: matrix
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_solver_set_matrix(solver%handle, trim(option)//c_null_char, matrix%handle), stat, errmsg)
  end subroutine

  subroutine set_schur(solver, schur, stat, errmsg)
    class(nz_solver), intent(inout) :: solver
    type(nz_matrix), intent(in) :: schur
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_solver_set_schur(solver%handle, schur%handle), stat, errmsg)
  end subroutine

  subroutine solve_ss(solver, b, x, result, memory, x_memory, stat, errmsg, monitor, fixed_at)
    real(c_float), intent(in), target :: b(:)
    real(c_float), intent(inout), target :: x(:)
    real(c_float), intent(in), target, optional :: fixed_at(:)
    include 'solve.inc'
  end subroutine

  subroutine solve_dd(solver, b, x, result, memory, x_memory, stat, errmsg, monitor, fixed_at)
    real(c_double), intent(in), target :: b(:)
    real(c_double), intent(inout), target :: x(:)
    real(c_double), intent(in), target, optional :: fixed_at(:)
    include 'solve.inc'
  end subroutine

  subroutine solve_vv(solver, b, x, result, memory, x_memory, stat, errmsg, monitor, fixed_at)
    type(nz_vector), intent(in) :: b
    type(nz_vector), intent(inout) :: x
    type(nz_vector), intent(in), optional :: fixed_at
    include 'solve.inc'
  end subroutine

  subroutine solve_sv(solver, b, x, result, memory, x_memory, stat, errmsg, monitor, fixed_at)
    real(c_float), intent(in), target :: b(:)
    type(nz_vector), intent(inout) :: x
    real(c_float), intent(in), target, optional :: fixed_at(:)
    include 'solve.inc'
  end subroutine

  subroutine solve_dv(solver, b, x, result, memory, x_memory, stat, errmsg, monitor, fixed_at)
    real(c_double), intent(in), target :: b(:)
    type(nz_vector), intent(inout) :: x
    real(c_double), intent(in), target, optional :: fixed_at(:)
    include 'solve.inc'
  end subroutine

  subroutine solve_vs(solver, b, x, result, memory, x_memory, stat, errmsg, monitor, fixed_at)
    type(nz_vector), intent(in) :: b
    real(c_float), intent(inout), target :: x(:)
    real(c_float), intent(in), target, optional :: fixed_at(:)
    include 'solve.inc'
  end subroutine

  subroutine solve_vd(solver, b, x, result, memory, x_memory, stat, errmsg, monitor, fixed_at)
    type(nz_vector), intent(in) :: b
    real(c_double), intent(inout), target :: x(:)
    real(c_double), intent(in), target, optional :: fixed_at(:)
    include 'solve.inc'
  end subroutine

  subroutine solve_columns_s(solver, b, x, result, memory, x_memory, stat, errmsg, monitor, fixed_at)
    real(c_float), intent(in), target :: b(:, :)
    real(c_float), intent(inout), target :: x(:, :)
    real(c_float), intent(in), target, optional :: fixed_at(:, :)
    include 'solve_columns.inc'
  end subroutine

  subroutine solve_columns_d(solver, b, x, result, memory, x_memory, stat, errmsg, monitor, fixed_at)
    real(c_double), intent(in), target :: b(:, :)
    real(c_double), intent(inout), target :: x(:, :)
    real(c_double), intent(in), target, optional :: fixed_at(:, :)
    include 'solve_columns.inc'
  end subroutine

  subroutine solve_modes_s(solver, x, eigenvalues, result, M, memory, stat, errmsg)
    real(c_float), intent(inout), target :: x(:, :), eigenvalues(:)
    include 'solve_modes.inc'
  end subroutine

  subroutine solve_modes_d(solver, x, eigenvalues, result, M, memory, stat, errmsg)
    real(c_double), intent(inout), target :: x(:, :), eigenvalues(:)
    include 'solve_modes.inc'
  end subroutine

  subroutine precondition(solver, r, z, transpose, stat, errmsg)
    class(nz_solver), intent(in) :: solver
    type(nz_array), intent(in) :: r, z
    logical, intent(in), optional :: transpose
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical :: transposed
    transposed = .false.
    if (present(transpose)) transposed = transpose
    if (transposed) then
      call check(c_precondition_transposed(solver%handle, r, z), stat, errmsg)
    else
      call check(c_precondition(solver%handle, r, z), stat, errmsg)
    end if
  end subroutine

  subroutine precondition_ss(solver, r, z, transpose, memory, stat, errmsg)
    real(c_float), intent(in), target :: r(:)
    real(c_float), intent(inout), target :: z(:)
    include 'precondition.inc'
  end subroutine

  subroutine precondition_dd(solver, r, z, transpose, memory, stat, errmsg)
    real(c_double), intent(in), target :: r(:)
    real(c_double), intent(inout), target :: z(:)
    include 'precondition.inc'
  end subroutine

  subroutine precondition_vv(solver, r, z, transpose, memory, stat, errmsg)
    type(nz_vector), intent(in) :: r
    type(nz_vector), intent(inout) :: z
    include 'precondition.inc'
  end subroutine

  subroutine precondition_s(solver, z, transpose, memory, stat, errmsg)
    real(c_float), intent(inout), target :: z(:)
    include 'precondition_in_place.inc'
  end subroutine

  subroutine precondition_d(solver, z, transpose, memory, stat, errmsg)
    real(c_double), intent(inout), target :: z(:)
    include 'precondition_in_place.inc'
  end subroutine

  subroutine precondition_v(solver, z, transpose, memory, stat, errmsg)
    type(nz_vector), intent(inout) :: z
    include 'precondition_in_place.inc'
  end subroutine

  ! Why that column of the last solve failed, by default the first; or empty.
  function cause(solver, column) result(text)
    class(nz_solver), intent(in) :: solver
    integer, intent(in), optional :: column
    character(:), allocatable :: text
    type(c_ptr) :: found
    found = c_null_ptr
    call check(c_solver_cause(solver%handle, given_or(column, 1) - 1_c_int64_t, found))
    text = from_c(found)
  end function

  function report_preconditioner(solver) result(text)
    class(nz_solver), intent(in) :: solver
    character(:), allocatable :: text
    type(c_ptr) :: found
    found = c_null_ptr
    call check(c_solver_report(solver%handle, found))
    text = from_c(found)
  end function

  subroutine destroy(solver, stat, errmsg)
    class(nz_solver), intent(inout) :: solver
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_solver_destroy(solver%handle), stat, errmsg)
  end subroutine

end module

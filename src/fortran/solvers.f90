! nz_solver. In the names of its specific procedures, s and d are arrays of a precision, and v is an nz_vector.
module nonzero_solvers
  use nonzero_passing
  use nonzero_matrices
  use nonzero_vectors
  implicit none
  private
  public :: nz_solver

  type :: nz_solver
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create, set, destroy
    procedure, private :: set_coordinates_s, set_coordinates_d
    generic :: set_coordinates => set_coordinates_s, set_coordinates_d
    procedure, private :: solve_ss, solve_dd, solve_vv, solve_sv, solve_dv, solve_vs, solve_vd
    generic :: solve => solve_ss, solve_dd, solve_vv, solve_sv, solve_dv, solve_vs, solve_vd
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
    class(nz_solver), intent(inout) :: solver
    character(*), intent(in) :: option
    class(*), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double) :: number
    logical :: known
    known = .true.
    select type (value)
    type is (logical)
      number = merge(1, 0, value)
    class default
      number = as_double(value, 0.0_c_double, known)
    end select
    if (known) then
      call check(c_solver_set(solver%handle, trim(option)//c_null_char, number), stat, errmsg)
    else
      call report(NZ_INVALID_ARGUMENT, 'set: '//trim(option)//' must be real, integer or logical', stat, errmsg)
    end if
  end subroutine

  subroutine set_coordinates_s(solver, coordinates, stat, errmsg)
    real(c_float), intent(in) :: coordinates(:, :)
    include 'set_coordinates.inc'
  end subroutine

  subroutine set_coordinates_d(solver, coordinates, stat, errmsg)
    real(c_double), intent(in) :: coordinates(:, :)
    include 'set_coordinates.inc'
  end subroutine

  subroutine solve_ss(solver, b, x, result, memory, x_memory, stat, errmsg)
    real(c_float), intent(in), target :: b(:)
    real(c_float), intent(inout), target :: x(:)
    include 'solve.inc'
  end subroutine

  subroutine solve_dd(solver, b, x, result, memory, x_memory, stat, errmsg)
    real(c_double), intent(in), target :: b(:)
    real(c_double), intent(inout), target :: x(:)
    include 'solve.inc'
  end subroutine

  subroutine solve_vv(solver, b, x, result, memory, x_memory, stat, errmsg)
    type(nz_vector), intent(in) :: b
    type(nz_vector), intent(inout) :: x
    include 'solve.inc'
  end subroutine

  subroutine solve_sv(solver, b, x, result, memory, x_memory, stat, errmsg)
    real(c_float), intent(in), target :: b(:)
    type(nz_vector), intent(inout) :: x
    include 'solve.inc'
  end subroutine

  subroutine solve_dv(solver, b, x, result, memory, x_memory, stat, errmsg)
    real(c_double), intent(in), target :: b(:)
    type(nz_vector), intent(inout) :: x
    include 'solve.inc'
  end subroutine

  subroutine solve_vs(solver, b, x, result, memory, x_memory, stat, errmsg)
    type(nz_vector), intent(in) :: b
    real(c_float), intent(inout), target :: x(:)
    include 'solve.inc'
  end subroutine

  subroutine solve_vd(solver, b, x, result, memory, x_memory, stat, errmsg)
    type(nz_vector), intent(in) :: b
    real(c_double), intent(inout), target :: x(:)
    include 'solve.inc'
  end subroutine

  subroutine destroy(solver, stat, errmsg)
    class(nz_solver), intent(inout) :: solver
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_solver_destroy(solver%handle), stat, errmsg)
  end subroutine

end module

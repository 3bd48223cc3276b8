! How arrays, numbers, strings and errors pass between Fortran and C.
module nonzero_passing
  use, intrinsic :: iso_fortran_env, only: error_unit
  use nonzero_bindings
  implicit none

  ! An array or a section where it lies. It reads no element, so the array may be in device memory.
  interface describe
    module procedure describe_float, describe_double, describe_int32, describe_int64
    module procedure describe_float_columns, describe_double_columns
  end interface

  ! What `describe` gave, for a call that takes columns.
  interface as_columns
    module procedure one_column, same_columns
  end interface

contains

  type(nz_array) function describe_float(a, memory) result(array)
    real(c_float), intent(in), target :: a(:)
    integer(c_int), parameter :: type = NZ_FLOAT
    include 'describe.inc'
  end function

  type(nz_array) function describe_double(a, memory) result(array)
    real(c_double), intent(in), target :: a(:)
    integer(c_int), parameter :: type = NZ_DOUBLE
    include 'describe.inc'
  end function

  type(nz_array) function describe_int32(a, memory) result(array)
    integer(c_int32_t), intent(in), target :: a(:)
    integer(c_int), parameter :: type = NZ_INT32
    include 'describe.inc'
  end function

  type(nz_array) function describe_int64(a, memory) result(array)
    integer(c_int64_t), intent(in), target :: a(:)
    integer(c_int), parameter :: type = NZ_INT64
    include 'describe.inc'
  end function

  type(nz_columns) function describe_float_columns(a, memory) result(columns)
    real(c_float), intent(in), target :: a(:, :)
    integer(c_int), parameter :: type = NZ_FLOAT
    include 'describe_columns.inc'
  end function

  type(nz_columns) function describe_double_columns(a, memory) result(columns)
    real(c_double), intent(in), target :: a(:, :)
    integer(c_int), parameter :: type = NZ_DOUBLE
    include 'describe_columns.inc'
  end function

  type(nz_columns) function one_column(array)
    type(nz_array), intent(in) :: array
    one_column = nz_columns(array, 1, 0)
  end function

  type(nz_columns) function same_columns(columns)
    type(nz_columns), intent(in) :: columns
    same_columns = columns
  end function

  integer(c_int) function given_or(given, default)
    integer, intent(in), optional :: given
    integer, intent(in) :: default
    given_or = default
    if (present(given)) given_or = given
  end function

  ! A real or an integer as a double. Anything else sets `known` to false.
  real(c_double) function as_double(given, default, known)
    class(*), intent(in), optional :: given
    real(c_double), intent(in) :: default
    logical, intent(inout) :: known
    as_double = default
    if (.not. present(given)) return
    select type (given)
    type is (real(c_double))
      as_double = given
    type is (real(c_float))
      as_double = given
    type is (integer(c_int32_t))
      as_double = given
    type is (integer(c_int64_t))
      as_double = real(given, c_double)
    class default
      known = .false.
    end select
  end function

  ! Of a real kind, by default double; -1 for one that is neither.
  integer(c_int) function type_of(kind)
    integer, intent(in), optional :: kind
    type_of = -1
    if (given_or(kind, c_double) == c_double) type_of = NZ_DOUBLE
    if (given_or(kind, c_double) == c_float) type_of = NZ_FLOAT
  end function

  function from_c(pointer) result(text)
    type(c_ptr), intent(in) :: pointer
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(pointer, letters, [c_strlen(pointer)])
    text = transfer(letters, repeat(' ', size(letters)))
  end function

  subroutine check(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = status
    if (status /= NZ_SUCCESS) call report(status, from_c(c_last_error()), stat, errmsg)
  end subroutine

  subroutine report(status, message, stat, errmsg)
    integer(c_int), intent(in) :: status
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(errmsg)) errmsg = message
    if (present(stat)) then
      stat = status
    else
      write (error_unit, '(a)') message  ! Fortran 2008 allows only a constant after error stop
      flush (error_unit)
      error stop 1
    end if
  end subroutine

end module

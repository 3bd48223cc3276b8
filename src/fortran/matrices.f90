! nz_matrix. In the names of its specific procedures, s and d are arrays of a precision, and v is an nz_vector.
module nonzero_matrices
  use nonzero_passing
  use nonzero_vectors
  implicit none
  private
  public :: nz_matrix

  type :: nz_matrix
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: read, rows, cols, entries, tune, choice, destroy
    procedure, private :: from_csr32_s, from_csr32_d, from_csr64_s, from_csr64_d
    generic :: from_csr => from_csr32_s, from_csr32_d, from_csr64_s, from_csr64_d
    procedure, private :: from_rows32_s, from_rows32_d, from_rows64_s, from_rows64_d
    generic :: from_rows => from_rows32_s, from_rows32_d, from_rows64_s, from_rows64_d
    procedure, private :: from_coo_s, from_coo_d
    generic :: from_coo => from_coo_s, from_coo_d
    procedure, private :: update_values_s, update_values_d
    generic :: update_values => update_values_s, update_values_d
    procedure, private :: multiply_ss, multiply_dd, multiply_vv, multiply_sv, multiply_dv, multiply_vs, &
      multiply_vd
    generic :: multiply => multiply_ss, multiply_dd, multiply_vv, multiply_sv, multiply_dv, multiply_vs, &
      multiply_vd
  end type

contains

  subroutine from_csr32_s(A, rows, cols, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int32_t), intent(in), target :: offsets(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: values(:)
    include 'from_csr.inc'
  end subroutine

  subroutine from_csr32_d(A, rows, cols, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int32_t), intent(in), target :: offsets(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: values(:)
    include 'from_csr.inc'
  end subroutine

  subroutine from_csr64_s(A, rows, cols, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int64_t), intent(in), target :: offsets(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_float), intent(in), target :: values(:)
    include 'from_csr.inc'
  end subroutine

  subroutine from_csr64_d(A, rows, cols, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int64_t), intent(in), target :: offsets(:)
    integer(c_int32_t), intent(in), target :: columns(:)
    real(c_double), intent(in), target :: values(:)
    include 'from_csr.inc'
  end subroutine

  subroutine from_coo_s(A, rows, cols, row_indices, columns, values, base, memory, stat, errmsg)
    real(c_float), intent(in), target :: values(:)
    include 'from_coo.inc'
  end subroutine

  subroutine from_coo_d(A, rows, cols, row_indices, columns, values, base, memory, stat, errmsg)
    real(c_double), intent(in), target :: values(:)
    include 'from_coo.inc'
  end subroutine

  subroutine from_rows32_s(A, comm, rows, cols, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int32_t), intent(in), target :: offsets(:)
    real(c_float), intent(in), target :: values(:)
    include 'from_rows.inc'
  end subroutine

  subroutine from_rows32_d(A, comm, rows, cols, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int32_t), intent(in), target :: offsets(:)
    real(c_double), intent(in), target :: values(:)
    include 'from_rows.inc'
  end subroutine

  subroutine from_rows64_s(A, comm, rows, cols, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int64_t), intent(in), target :: offsets(:)
    real(c_float), intent(in), target :: values(:)
    include 'from_rows.inc'
  end subroutine

  subroutine from_rows64_d(A, comm, rows, cols, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int64_t), intent(in), target :: offsets(:)
    real(c_double), intent(in), target :: values(:)
    include 'from_rows.inc'
  end subroutine

  ! `kind` is that of the reals, by default double precision.
  subroutine read(A, path, kind, stat, errmsg)
    class(nz_matrix), intent(inout) :: A
    character(*), intent(in) :: path
    integer, intent(in), optional :: kind
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: created
    created = c_null_ptr
    call check(c_matrix_read(created, trim(path)//c_null_char, type_of(kind)), stat, errmsg)
    call replace(A%handle, created, c_matrix_destroy)
  end subroutine

  integer(c_int64_t) function extent(A, which)
    class(nz_matrix), intent(in) :: A
    integer, intent(in) :: which
    integer(c_int64_t) :: extents(3)
    extents = 0
    call check(c_matrix_shape(A%handle, extents(1), extents(2), extents(3)))
    extent = extents(which)
  end function

  integer function rows(A)
    class(nz_matrix), intent(in) :: A
    rows = int(extent(A, 1))
  end function

  integer function cols(A)
    class(nz_matrix), intent(in) :: A
    cols = int(extent(A, 2))
  end function

  integer(c_int64_t) function entries(A)
    class(nz_matrix), intent(in) :: A
    entries = extent(A, 3)
  end function

  subroutine tune(A, choice, stat, errmsg)
    class(nz_matrix), intent(inout) :: A
    character(*), intent(in), optional :: choice
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(choice)) then
      call check(c_matrix_tune(A%handle, trim(choice)//c_null_char), stat, errmsg)
    else
      call check(c_matrix_tune(A%handle, c_null_char), stat, errmsg)
    end if
  end subroutine

  function choice(A) result(text)
    class(nz_matrix), intent(in) :: A
    character(:), allocatable :: text
    type(c_ptr) :: found
    found = c_null_ptr
    call check(c_matrix_choice(A%handle, found))
    text = from_c(found)
  end function

  subroutine update_values_s(A, values, memory, stat, errmsg)
    real(c_float), intent(in), target :: values(:)
    include 'update_values.inc'
  end subroutine

  subroutine update_values_d(A, values, memory, stat, errmsg)
    real(c_double), intent(in), target :: values(:)
    include 'update_values.inc'
  end subroutine

  subroutine multiply(A, x, y, alpha, beta, transpose, stat, errmsg)
    class(nz_matrix), intent(in) :: A
    type(nz_array), intent(in) :: x, y
    class(*), intent(in), optional :: alpha, beta
    logical, intent(in), optional :: transpose
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double) :: of_product, of_y
    integer(c_int) :: op
    logical :: known
    known = .true.
    of_product = as_double(alpha, 1.0_c_double, known)
    of_y = as_double(beta, 0.0_c_double, known)
    op = 0
    if (present(transpose)) op = merge(1, 0, transpose)
    if (known) then
      call check(c_multiply(A%handle, op, of_product, x, of_y, y), stat, errmsg)
    else
      call report(NZ_INVALID_ARGUMENT, 'multiply: alpha and beta must be real or integer', stat, errmsg)
    end if
  end subroutine

  subroutine multiply_ss(A, x, y, alpha, beta, transpose, memory, y_memory, stat, errmsg)
    real(c_float), intent(in), target :: x(:)
    real(c_float), intent(inout), target :: y(:)
    include 'multiply.inc'
  end subroutine

  subroutine multiply_dd(A, x, y, alpha, beta, transpose, memory, y_memory, stat, errmsg)
    real(c_double), intent(in), target :: x(:)
    real(c_double), intent(inout), target :: y(:)
    include 'multiply.inc'
  end subroutine

  subroutine multiply_vv(A, x, y, alpha, beta, transpose, memory, y_memory, stat, errmsg)
    type(nz_vector), intent(in) :: x
    type(nz_vector), intent(inout) :: y
    include 'multiply.inc'
  end subroutine

  subroutine multiply_sv(A, x, y, alpha, beta, transpose, memory, y_memory, stat, errmsg)
    real(c_float), intent(in), target :: x(:)
    type(nz_vector), intent(inout) :: y
    include 'multiply.inc'
  end subroutine

  subroutine multiply_dv(A, x, y, alpha, beta, transpose, memory, y_memory, stat, errmsg)
    real(c_double), intent(in), target :: x(:)
    type(nz_vector), intent(inout) :: y
    include 'multiply.inc'
  end subroutine

  subroutine multiply_vs(A, x, y, alpha, beta, transpose, memory, y_memory, stat, errmsg)
    type(nz_vector), intent(in) :: x
    real(c_float), intent(inout), target :: y(:)
    include 'multiply.inc'
  end subroutine

  subroutine multiply_vd(A, x, y, alpha, beta, transpose, memory, y_memory, stat, errmsg)
    type(nz_vector), intent(in) :: x
    real(c_double), intent(inout), target :: y(:)
    include 'multiply.inc'
  end subroutine

  subroutine destroy(A, stat, errmsg)
    class(nz_matrix), intent(inout) :: A
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_matrix_destroy(A%handle), stat, errmsg)
  end subroutine

end module

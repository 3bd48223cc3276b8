! nz_matrix. In the names of its specific procedures, s and d are arrays of a precision, and v is an nz_vector.
module nonzero_matrices
  use nonzero_passing
  use nonzero_vectors
  implicit none
  private
  public :: nz_matrix, handle_if_present

  type :: nz_matrix
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: read, from_triangle, constrain, rows, cols, entries, tune, choice, destroy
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
    procedure, private :: to_csr32_s, to_csr32_d, to_csr64_s, to_csr64_d
    generic :: to_csr => to_csr32_s, to_csr32_d, to_csr64_s, to_csr64_d
    procedure, private :: reactions_s, reactions_d, reactions_columns_s, reactions_columns_d
    generic :: reactions => reactions_s, reactions_d, reactions_columns_s, reactions_columns_d
    procedure, private :: impose_s, impose_d, impose_columns_s, impose_columns_d
    generic :: impose => impose_s, impose_d, impose_columns_s, impose_columns_d
    procedure, private :: free_norm_s, free_norm_d, free_norm_v
    generic :: free_norm => free_norm_s, free_norm_d, free_norm_v
    procedure, private :: eliminate_s, eliminate_d, eliminate_columns_s, eliminate_columns_d
    generic :: eliminate => eliminate_s, eliminate_d, eliminate_columns_s, eliminate_columns_d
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

  subroutine from_triangle(A, U, stat, errmsg)
    class(nz_matrix), intent(inout) :: A
    type(nz_matrix), intent(in) :: U
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: created
    created = c_null_ptr
    call check(c_matrix_from_triangle(created, U%handle), stat, errmsg)
    call replace(A%handle, created, c_matrix_destroy)
  end subroutine

  subroutine to_csr32_s(A, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int32_t), intent(inout), target :: offsets(:), columns(:)
    real(c_float), intent(inout), target :: values(:)
    include 'to_csr.inc'
  end subroutine

  subroutine to_csr32_d(A, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int32_t), intent(inout), target :: offsets(:), columns(:)
    real(c_double), intent(inout), target :: values(:)
    include 'to_csr.inc'
  end subroutine

  subroutine to_csr64_s(A, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int64_t), intent(inout), target :: offsets(:), columns(:)
    real(c_float), intent(inout), target :: values(:)
    include 'to_csr.inc'
  end subroutine

  subroutine to_csr64_d(A, offsets, columns, values, base, memory, stat, errmsg)
    integer(c_int64_t), intent(inout), target :: offsets(:), columns(:)
    real(c_double), intent(inout), target :: values(:)
    include 'to_csr.inc'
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

  ! C takes null for no matrix, so one that was never created gets a number that is no handle.
  type(c_ptr) function handle_if_present(M) result(handle)
    type(nz_matrix), intent(in), optional :: M
    handle = c_null_ptr
    if (.not. present(M)) return
    handle = M%handle
    if (.not. c_associated(handle)) handle = transfer(-1_c_intptr_t, handle)
  end function

  subroutine constrain(A, K, dofs, ties, base, memory, stat, errmsg)
    class(nz_matrix), intent(inout) :: A
    type(nz_matrix), intent(in) :: K
    integer(c_int32_t), intent(in), target :: dofs(:)
    type(nz_matrix), intent(in), optional :: ties
    integer, intent(in), optional :: base, memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: created
    created = c_null_ptr
    call check(c_matrix_constrain(created, K%handle, describe(dofs, memory), handle_if_present(ties), &
                                  given_or(base, 1)), stat, errmsg)
    call replace(A%handle, created, c_matrix_destroy)
  end subroutine

  subroutine reactions_s(A, f, u, forces, memory, stat, errmsg)
    real(c_float), intent(in), target :: f(:), u(:)
    real(c_float), intent(inout), target :: forces(:)
    include 'reactions.inc'
  end subroutine

  subroutine reactions_d(A, f, u, forces, memory, stat, errmsg)
    real(c_double), intent(in), target :: f(:), u(:)
    real(c_double), intent(inout), target :: forces(:)
    include 'reactions.inc'
  end subroutine

  subroutine reactions_columns_s(A, f, u, forces, memory, stat, errmsg)
    real(c_float), intent(in), target :: f(:, :), u(:, :)
    real(c_float), intent(inout), target :: forces(:, :)
    include 'reactions.inc'
  end subroutine

  subroutine reactions_columns_d(A, f, u, forces, memory, stat, errmsg)
    real(c_double), intent(in), target :: f(:, :), u(:, :)
    real(c_double), intent(inout), target :: forces(:, :)
    include 'reactions.inc'
  end subroutine

  subroutine impose_s(A, u, fixed_at, memory, stat, errmsg)
    real(c_float), intent(inout), target :: u(:)
    real(c_float), intent(in), target :: fixed_at(:)
    include 'impose.inc'
  end subroutine

  subroutine impose_d(A, u, fixed_at, memory, stat, errmsg)
    real(c_double), intent(inout), target :: u(:)
    real(c_double), intent(in), target :: fixed_at(:)
    include 'impose.inc'
  end subroutine

  subroutine impose_columns_s(A, u, fixed_at, memory, stat, errmsg)
    real(c_float), intent(inout), target :: u(:, :)
    real(c_float), intent(in), target :: fixed_at(:, :)
    include 'impose.inc'
  end subroutine

  subroutine impose_columns_d(A, u, fixed_at, memory, stat, errmsg)
    real(c_double), intent(inout), target :: u(:, :)
    real(c_double), intent(in), target :: fixed_at(:, :)
    include 'impose.inc'
  end subroutine

  subroutine free_norm_s(A, r, norm, memory, stat, errmsg)
    real(c_float), intent(in), target :: r(:)
    include 'free_norm.inc'
  end subroutine

  subroutine free_norm_d(A, r, norm, memory, stat, errmsg)
    real(c_double), intent(in), target :: r(:)
    include 'free_norm.inc'
  end subroutine

  subroutine free_norm_v(A, r, norm, memory, stat, errmsg)
    type(nz_vector), intent(in) :: r
    include 'free_norm.inc'
  end subroutine

  subroutine eliminate_s(A, f, fixed_at, Ke, fe, memory, stat, errmsg)
    real(c_float), intent(in), target :: f(:), fixed_at(:)
    real(c_float), intent(inout), target :: fe(:)
    include 'eliminate.inc'
  end subroutine

  subroutine eliminate_d(A, f, fixed_at, Ke, fe, memory, stat, errmsg)
    real(c_double), intent(in), target :: f(:), fixed_at(:)
    real(c_double), intent(inout), target :: fe(:)
    include 'eliminate.inc'
  end subroutine

  subroutine eliminate_columns_s(A, f, fixed_at, Ke, fe, memory, stat, errmsg)
    real(c_float), intent(in), target :: f(:, :), fixed_at(:, :)
    real(c_float), intent(inout), target :: fe(:, :)
    include 'eliminate.inc'
  end subroutine

  subroutine eliminate_columns_d(A, f, fixed_at, Ke, fe, memory, stat, errmsg)
    real(c_double), intent(in), target :: f(:, :), fixed_at(:, :)
    real(c_double), intent(inout), target :: fe(:, :)
    include 'eliminate.inc'
  end subroutine

  subroutine destroy(A, stat, errmsg)
    class(nz_matrix), intent(inout) :: A
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_matrix_destroy(A%handle), stat, errmsg)
  end subroutine

end module

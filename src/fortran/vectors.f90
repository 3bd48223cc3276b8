! nz_vector: a vector that stays on the device between calls.
module nonzero_vectors
  use nonzero_passing
  implicit none
  private
  public :: nz_vector, describe, replace

  type :: nz_vector
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create, data, destroy
    procedure, private :: set_s, set_d
    generic :: set => set_s, set_d
    procedure, private :: get_s, get_d
    generic :: get => get_s, get_d
  end type

  interface describe
    module procedure describe_vector
  end interface

contains

  type(nz_array) function describe_vector(v, memory) result(array)
    type(nz_vector), intent(in) :: v
    integer, intent(in), optional :: memory  ! as for an array; a vector knows where it is
    if (present(memory)) continue
    array = nz_array(v%handle, 0, 1, NZ_DOUBLE, NZ_HANDLE)
  end function

  ! Once a new object stands, it takes the place of the old one.
  subroutine replace(handle, created, destroy_old)
    type(c_ptr), intent(inout) :: handle
    type(c_ptr), intent(in) :: created
    procedure(destroy_call) :: destroy_old
    integer(c_int) :: was_gone
    if (.not. c_associated(created)) return
    if (c_associated(handle)) was_gone = destroy_old(handle)
    handle = created
  end subroutine

  ! Filled with zeros. `kind` is that of the reals, by default double precision.
  subroutine create(v, length, kind, stat, errmsg)
    class(nz_vector), intent(inout) :: v
    integer, intent(in) :: length
    integer, intent(in), optional :: kind
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: created
    created = c_null_ptr
    call check(c_vector_create(created, type_of(kind), int(length, c_int64_t)), stat, errmsg)
    call replace(v%handle, created, c_vector_destroy)
  end subroutine

  subroutine set_s(v, values, memory, stat, errmsg)
    real(c_float), intent(in), target :: values(:)
    include 'set.inc'
  end subroutine

  subroutine set_d(v, values, memory, stat, errmsg)
    real(c_double), intent(in), target :: values(:)
    include 'set.inc'
  end subroutine

  subroutine get_s(v, values, memory, stat, errmsg)
    real(c_float), intent(inout), target :: values(:)
    include 'get.inc'
  end subroutine

  subroutine get_d(v, values, memory, stat, errmsg)
    real(c_double), intent(inout), target :: values(:)
    include 'get.inc'
  end subroutine

  ! Its device memory, for the application's own kernels.
  type(c_ptr) function data(v, stat, errmsg)
    class(nz_vector), intent(in) :: v
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    data = c_null_ptr
    call check(c_vector_data(v%handle, data), stat, errmsg)
  end function

  subroutine destroy(v, stat, errmsg)
    class(nz_vector), intent(inout) :: v
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_vector_destroy(v%handle), stat, errmsg)
  end subroutine

end module

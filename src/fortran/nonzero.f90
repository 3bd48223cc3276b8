! The Fortran interface. docs/fortran.md is its manual.
module nonzero
  use nonzero_passing
  use nonzero_matrices
  use nonzero_monitors
  use nonzero_solvers
  use nonzero_vectors
  implicit none
  private
  public :: nz_initialize, nz_finalize, nz_synchronize, nz_matrix, nz_vector, nz_solver, nz_result
  public :: nz_iteration, nz_monitor
  public :: NZ_HOST, NZ_DEVICE, NZ_CHEBYSHEV, NZ_L1_JACOBI
  public :: NZ_SUCCESS, NZ_INVALID_ARGUMENT, NZ_INVALID_HANDLE, NZ_NOT_INITIALIZED, NZ_OUT_OF_MEMORY, NZ_FAILURE
  public :: NZ_CONVERGED, NZ_ITERATION_LIMIT, NZ_STAGNATION, NZ_BREAKDOWN, NZ_NOT_POSITIVE_DEFINITE, NZ_NOT_FINITE, &
            NZ_STOPPED
  include 'version.inc'

contains

  subroutine nz_initialize(device, threads, stream, stat, errmsg)
    integer, intent(in), optional :: device, threads
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: chosen
    chosen = c_null_ptr
    if (present(stream)) chosen = stream
    call check(c_initialize(given_or(device, -1), given_or(threads, 0), chosen), stat, errmsg)
  end subroutine

  subroutine nz_finalize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_finalize(), stat, errmsg)
  end subroutine

  subroutine nz_synchronize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call check(c_synchronize(), stat, errmsg)
  end subroutine

end module

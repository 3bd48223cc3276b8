! The checks of the Fortran tests, which include this module so that one command builds each.
module checks
  use, intrinsic :: iso_c_binding, only: dp => c_double
  use nonzero
  implicit none

  integer :: failures = 0, stat
  character(300) :: message = ''

contains

  subroutine expect(claim, holds)
    character(*), intent(in) :: claim
    logical, intent(in) :: holds
    if (holds) return
    print *, 'failed: ', claim, '; the last message is: ', trim(message)
    failures = failures + 1
  end subroutine

  logical function near(found, expected)
    real(dp), intent(in) :: found(:)
    integer, intent(in) :: expected(:)
    near = all(abs(found - expected) < 1e-7_dp)
  end function

  logical function refused(cause)
    character(*), intent(in) :: cause
    refused = stat /= NZ_SUCCESS .and. index(message, cause) > 0
  end function

  ! Of the five-point Laplacian on a square of `side` points with fixed edges, for so many half waves each way.
  elemental real(dp) function grid_eigenvalue(side, across, along)
    integer, intent(in) :: side, across, along
    grid_eigenvalue = 4 - 2 * sum(cos([across, along] * acos(-1.0_dp) / (side + 1)))
  end function

end module

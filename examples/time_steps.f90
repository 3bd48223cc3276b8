! Heat spreads along a rod: a thousand explicit steps on vectors that stay on the device, then one implicit step.
!   gfortran time_steps.f90 $(pkg-config --cflags --libs nonzero-fortran)
program time_steps
  use nonzero
  implicit none

  integer, parameter :: n = 201
  integer :: i, rows(3*n - 2), columns(3*n - 2)
  double precision :: heat(n)
  type(nz_matrix) :: A
  type(nz_vector) :: u, v
  type(nz_solver) :: cg
  type(nz_result) :: result

  rows = [(i, i=1, n), (i, i=2, n), (i, i=1, n - 1)]
  columns = [(i, i=1, n), (i, i=1, n - 1), (i, i=2, n)]
  heat = 0
  heat((n + 1)/2) = 100

  call nz_initialize()
  call A%from_coo(n, n, rows, columns, merge(0.5d0, 0.25d0, rows == columns))  ! the matrix's only transfer
  call A%tune()
  call u%create(n)
  call v%create(n)
  call u%set(heat)
  do i = 1, 500
    call A%multiply(u, v)
    call A%multiply(v, u)
  end do
  call u%get(heat)
  print '(a, f6.3)', 'the peak has fallen to', maxval(heat)

  call A%update_values(merge(201d0, -100d0, rows == columns))
  call cg%create(A, 'cg', 'jacobi')
  call cg%solve(u, heat, result)
  if (result%status /= NZ_CONVERGED) error stop 'no convergence'
  print '(a, f6.3)', 'and then to', maxval(heat)
  call nz_finalize()
end program

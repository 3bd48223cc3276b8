! Times the tuned product from Fortran, on the matrix of `nonzero-bench spmv hex27:N`. N is the argument.
program fortran_bench
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use nonzero
  implicit none

  integer :: edge = 140, n, entries
  integer, allocatable :: offsets(:), columns(:)
  real(real64), allocatable :: values(:), x(:), y(:)
  type(nz_matrix) :: A, reloaded
  type(nz_vector) :: u, v
  character(20) :: argument

  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) edge
  if (edge < 1 .or. edge > 430) error stop 'N must be from 1 to 430'
  n = edge**3
  call generate()

  call nz_initialize()
  call A%from_csr(n, n, offsets, columns(:entries), values(:entries))
  call u%create(n)
  call v%create(n)
  call u%set(x)
  call time('device vectors, untuned', 1, 30)
  call A%tune()
  call time('device vectors', 1, 30)
  call time('host vectors', 2, 5)
  call time('host vectors, and the matrix loaded each time', 3, 1)
  print '(a, es22.15, 2x, a)', 'norm2_y', norm2(y), A%choice()
  call nz_finalize()

contains

  subroutine generate()
    real(real64), parameter :: by_distance(0:3) = [32, 0, -2, -1]/12.0_real64
    integer :: row, k, at(3), step(3)
    allocate (offsets(n + 1), columns(27*n), values(27*n), x(n), y(n))
    entries = 0
    do row = 0, n - 1
      offsets(row + 1) = entries + 1
      x(row + 1) = 1 + mod(row, 7)/8.0_real64
      at = mod(row/[1, edge, edge**2], edge)
      do k = 0, 26
        step = mod(k/[1, 3, 9], 3) - 1
        if (any(at + step < 0 .or. at + step >= edge)) cycle
        entries = entries + 1
        columns(entries) = 1 + row + dot_product(step, [1, edge, edge**2])
        values(entries) = by_distance(sum(abs(step)))
      end do
    end do
    offsets(n + 1) = entries + 1
  end subroutine

  ! Prints the median of 11 batches.
  subroutine time(name, way, batch)
    character(*), intent(in) :: name
    integer, intent(in) :: way, batch
    real(real64) :: seconds(11)
    integer(int64) :: start, finish, rate
    integer :: round, i
    do round = 1, size(seconds)
      call nz_synchronize()
      call system_clock(start, rate)
      do i = 1, batch
        if (way == 1) call A%multiply(u, v)
        if (way == 2) call A%multiply(x, y)
        if (way == 3) call reloaded%from_csr(n, n, offsets, columns(:entries), values(:entries))
        if (way == 3) call reloaded%multiply(x, y)
      end do
      call nz_synchronize()
      call system_clock(finish)
      seconds(round) = real(finish - start, real64)/real(rate, real64)/batch
    end do
    print '(f12.1, 2a)', 1e6*minval(seconds, [(count(seconds <= seconds(i)) > 5, i=1, 11)]), ' us  ', name
  end subroutine

end program

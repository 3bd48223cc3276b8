! The Fortran module across ranks, on the five-point Laplacian of a square. It takes at least three ranks.
include 'checks.inc'

program across_ranks
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi
  use checks
  implicit none

  integer, parameter :: side = 40, points = side * side, world = MPI_COMM_WORLD
  integer :: provided, rank, ranks, error, owners, place, step, first, rows
  type(nz_matrix) :: A

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  call MPI_Comm_rank(world, rank, error)
  call MPI_Comm_size(world, ranks, error)
  call nz_initialize()
  do owners = ranks, ranks - 1, -1  ! then the first rank owns nothing
    place = rank - (ranks - owners)
    first = max(place, 0) * points / owners + 1
    rows = (place + 1) * points / owners - first + 1
    do step = 641, 1, -640
      A = grid(world, first, rows)
      call multigrid()
    end do
    step = 1
    call load_cases()
    call modes()
    call saddle_point()
    call refusals()
  end do
  call nz_finalize()
  call MPI_Finalize(error)
  if (failures > 0) error stop 1

contains

  ! The row of a point, both from 0. A `step` that is prime to the points scatters neighbours over all ranks.
  elemental integer function row_of(point)
    integer, intent(in) :: point
    row_of = mod(point * step, points)
  end function

  type(nz_matrix) function grid(comm, from, count)
    integer, intent(in) :: comm, from, count
    integer :: point_of(points), offsets(count + 1), p, i
    integer, allocatable :: near_by(:)
    integer(int64) :: columns(5 * count)
    real(dp) :: values(5 * count)
    point_of(row_of([(p, p=0, points - 1)]) + 1) = [(p, p=0, points - 1)]
    offsets(1) = 1
    do i = 1, count
      p = point_of(from + i - 1)
      allocate (near_by, source=pack([p, p - side, p + side, p - 1, p + 1], &
                                     [.true., p >= side, p + side < points, mod(p, side) > 0, mod(p + 1, side) > 0]))
      offsets(i + 1) = offsets(i) + size(near_by)
      columns(offsets(i):offsets(i + 1) - 1) = row_of(near_by) + 1
      values(offsets(i):offsets(i + 1) - 1) = merge(4, -1, near_by == p)
      deallocate (near_by)
    end do
    call grid%from_rows(comm, count, count, offsets, columns(:offsets(count + 1) - 1), values(:offsets(count + 1) - 1))
  end function

  type(nz_matrix) function diagonal(from, values)
    integer, intent(in) :: from
    real(dp), intent(in) :: values(:)
    integer :: i, n
    n = size(values)
    call diagonal%from_rows(world, n, n, [(i, i=1, n + 1)], [(int(from + i - 1, int64), i=1, n)], values)
  end function

  function solution(from, count)
    integer, intent(in) :: from, count
    integer :: solution(count), i
    solution = [(mod(i, 7), i=from, from + count - 1)]
  end function

  integer function iterations(solver, matrix, from)
    type(nz_solver), intent(in) :: solver
    type(nz_matrix), intent(in) :: matrix
    integer, intent(in) :: from
    type(nz_result) :: result
    real(dp), allocatable :: b(:), u(:)
    allocate (b(matrix%rows()), u(matrix%rows()), source=0.0_dp)
    call matrix%multiply(real(solution(from, size(b)), dp), b)
    call solver%solve(b, u, result)
    call expect('a solve', result%status == NZ_CONVERGED .and. near(u, solution(from, size(u))))
    iterations = result%iterations
  end function

  type(nz_solver) function solver_of(matrix, method, preconditioner) result(solver)
    type(nz_matrix), intent(in) :: matrix
    character(*), intent(in) :: method, preconditioner
    call solver%create(matrix, method, preconditioner)
    call solver%set('rtol', 1e-11_dp)
    call solver%set('coarse_rows', 50)
  end function

  subroutine multigrid()
    type(nz_matrix) :: whole
    type(nz_solver) :: cg
    integer :: alone, together
    whole = grid(MPI_COMM_SELF, 1, points)
    alone = iterations(solver_of(whole, 'cg', 'amg'), whole, 1)
    cg = solver_of(A, 'cg', 'amg')
    together = iterations(cg, A, first)
    call expect('multigrid is as good as on one rank', alone <= 20 .and. together <= 1.25 * alone + 2)
    if (rank == 0) call expect('one rank asks for the report', index(cg%report(), 'level 0: 1600 rows') > 0)
    call cg%set_near_null_space(spread([1.0_dp], 1, rows))
    call cg%set('degree', merge(3, 2, rank == 1))
    call expect('a near null space', iterations(cg, A, first) <= together)
    call cg%set('degree', merge(4, 2, rank == 1))
    together = iterations(cg, A, first)
    call expect('an option that changes on one rank', index(cg%report(), '4 steps') > 0)
  end subroutine

  subroutine load_cases()
    type(nz_solver) :: cg
    type(nz_result) :: results(3)
    real(dp) :: b(rows, 3), u(2 * rows, 3)
    integer :: k
    do k = 1, 3
      call A%multiply(real(solution(first + k, rows) * (k - 2), dp), b(:, k))
    end do
    cg = solver_of(A, 'cg', 'amg')
    u = 1
    call cg%solve(b, u(::2, :), results)
    call expect('a result for each column', all(results%status == NZ_CONVERGED) .and. results(2)%iterations == 0)
    call expect('their solutions', near([u(::2, :)], [(solution(first + k, rows) * (k - 2), k=1, 3)]))
  end subroutine

  subroutine modes()
    type(nz_matrix) :: M
    type(nz_solver) :: solver
    type(nz_result) :: result
    real(dp) :: u(rows, 3), lambda(3), mass
    M = diagonal(first, spread(2.0_dp, 1, rows))
    solver = solver_of(A, 'cg', 'amg')
    call solver%set('rtol', 1e-7_dp)
    u = 0
    call solver%solve_modes(u, lambda, result, M, stat=stat, errmsg=message)
    if (refused('needs LAPACK')) then
      print *, 'skipped: modes need LAPACK'
      return
    end if
    call expect('the modes converge', stat == NZ_SUCCESS .and. result%status == NZ_CONVERGED .and. result%iterations < 40)
    call expect('their eigenvalues', all(abs(2 * lambda - grid_eigenvalue(side, [1, 1, 2], [1, 2, 1])) < 1e-10_dp))
    mass = 2 * sum(u**2)
    call MPI_Allreduce(MPI_IN_PLACE, mass, 1, MPI_DOUBLE_PRECISION, MPI_SUM, world, error)
    call expect('each has a mass of 1', abs(mass - 3) < 1e-8_dp)

    if (rank == 1) call solver%solve_modes(u, lambda, result, stat=stat, errmsg=message)
    if (rank /= 1) call solver%solve_modes(u, lambda, result, M, stat=stat, errmsg=message)
    call expect('no M on one rank', refused('whether M is given'))
  end subroutine

  ! Each owner has two unknowns and a constraint, which ties its second unknown to the next owner's first.
  subroutine saddle_point()
    type(nz_matrix) :: tied
    type(nz_solver) :: solver
    integer, parameter :: offsets(4) = [1, 3, 5, 8]
    integer :: n, own, next, before, k
    integer(int64) :: columns(7)
    real(dp) :: values(7)
    n = merge(1, 0, place >= 0)
    own = 3 * place
    next = 3 * modulo(place + 1, owners)
    before = 3 * modulo(place - 1, owners)
    columns = [own + 1, before + 3, own + 2, own + 3, own + 2, next + 1, own + 3]
    values = [2, -1, 4, 1, 1, -1, -1]
    call tied%from_rows(world, 3 * n, 3 * n, offsets(:3 * n + 1), columns(:7 * n), values(:7 * n))
    do k = 1, 2
      solver = solver_of(tied, merge('gmres ', 'minres', k == 1), 'saddle-point')
      call solver%set_constraints(spread(3, 1, n))
      call solver%set_schur(diagonal(place + 1, spread(1.75_dp, 1, n)))
      call solver%set_coordinates(spread([1.0_dp * place, 0.0_dp], 2, n))
      call expect('a saddle point', iterations(solver, tied, own + 1) <= 8)
    end do
    call tied%update_values(2 * values(:7 * n))
    call expect('its new values', iterations(solver, tied, own + 1) <= 8)
    call solver%set_constraints(spread(merge(4, 3, rank == 1), 1, n), stat=stat, errmsg=message)
    call expect('a constraint beyond the rows of one rank', refused('constraints is 4'))
  end subroutine

  ! Only rank 1 errs.
  subroutine refusals()
    type(nz_matrix) :: alone
    type(nz_solver) :: solver
    type(nz_result) :: results(2)
    real(dp) :: b(rows, 2), u(rows, 2)
    integer :: slip
    slip = merge(1, 0, rank == 1)
    b = 1
    u = 0
    call solver%create(A, 'cg', merge('amg', 'ilu', slip == 0), stat, message)
    call expect('another preconditioner', refused('the preconditioner is not the same'))
    solver = solver_of(A, 'cg', 'chebyshev')
    call solver%set('degree', 3 + slip, stat, message)
    call expect('another polynomial', refused('degree is not the same'))
    solver = solver_of(A, 'cg', 'amg')
    call solver%set('degree', 1 - slip, stat, message)
    call expect('an option out of range', refused('degree is 0'))
    if (slip == 1) call solver%set('degree', 'high', stat, message)
    if (slip == 0) call solver%set('degree', 2, stat, message)
    call expect('an option that is no number', refused('degree'))
    call solver%set_near_null_space(b(1 + slip:, :), stat=stat, errmsg=message)
    call expect('a short near null space', refused('vectors has'))
    call solver%set_coordinates(reshape(b, [2 + slip, 0]), stat, message)
    call expect('another number of axes', refused('axes is not the same'))
    alone = grid(MPI_COMM_SELF, 1, points)
    if (slip == 0) alone = A
    call solver%set_schur(alone, stat, message)
    call expect('a matrix of one rank', refused('schur is on 1 of the ranks'))
    call solver%solve(b, u, results(:2 - slip), stat=stat, errmsg=message)
    call expect('too few results', refused('there are 1 results'))
    call solver%solve(b(:, :2 - slip), u(:, :2 - slip), results(:2 - slip), stat=stat, errmsg=message)
    call expect('fewer columns', refused('1 columns on one rank') .and. near([u], spread(0, 1, 2 * rows)))
    call solver%set_near_null_space(b(:, :1 + slip))
    call solver%solve(b, u, results, stat=stat, errmsg=message)
    call expect('more vectors', refused('on another rank'))
    call solver%set_near_null_space(b(:, :1))
    call expect('the solver outlives it all', iterations(solver, A, first) <= 27)
  end subroutine

end program

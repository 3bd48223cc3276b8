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
    call constraints()
    call steel_bar()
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

    ! This program has MPI's Fortran functions, which the sequential MUMPS must not take for its own.
    call solver%create(A, 'cg', 'direct', stat=stat, errmsg=message)
    if (refused('MUMPS')) then
      print *, 'skipped: direct needs MUMPS'
      solver = solver_of(A, 'cg', 'amg')
    else
      call solver%set('near', 0.495_dp * sum(grid_eigenvalue(side, [2], [2])))
      call solver%solve_modes(u(:, 1:1), lambda(1:1), result, M)
      call expect('the mode near a value', result%status == NZ_CONVERGED .and. &
                  all(abs(2 * lambda(1:1) - grid_eigenvalue(side, [2], [2])) < 1e-10_dp))
    end if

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

  ! A bar of unit springs, from its upper triangle. Its first node is fixed at 0, and u(last) = u(2) + last - 2.
  subroutine constraints()
    integer, parameter :: length = 4
    type(nz_matrix) :: half, K, T, held, Ke
    type(nz_solver) :: solver
    type(nz_result) :: result
    integer :: n, from, last, i, offsets(length + 1)
    integer, allocatable :: dofs(:)
    integer(int64) :: columns(2 * length), starts(length + 1), found(8 * length)
    real(dp) :: values(8 * length), f(length), u(length), fe(length), forces(1), g(1)
    n = merge(length, 0, place >= 0)
    from = length * place
    last = length * owners
    offsets = [(min(2 * i + 1, 2 * (last - from)), i=0, length)]
    columns = [(from + i, from + i + 1, i=1, length)]
    values(:2 * length) = [(merge(1, 2, from + i == 1 .or. from + i == last), -1, i=1, length)]
    call half%from_rows(world, n, n, offsets(:n + 1), columns(:offsets(n + 1) - 1), values(:offsets(n + 1) - 1))
    call K%from_triangle(half)
    dofs = pack([1, length], [place == 0, place == owners - 1])
    g = merge(0, last - 2, place == 0)
    if (place == owners - 1) then
      call T%from_csr(1, last, [1, 2], [2], [1.0_dp])
      call held%constrain(K, dofs, T)
    else
      call held%constrain(K, dofs)
    end if
    solver = solver_of(held, 'cg', 'amg')
    call K%tune()
    f = 0
    u = 7
    call solver%solve(f(:n), u(:n), result, fixed_at=g(:size(dofs)))
    call expect('a tie across ranks', near(u(:n), [(max(from + i - 2, 0), i=1, n)]))
    call half%update_values(3 * values(:offsets(n + 1) - 1))
    call held%reactions(f(:n), u(:n), forces(:size(dofs)))
    call expect('its force', near(forces(:size(dofs)), spread(merge(0, 3, place == 0), 1, size(dofs))))

    call held%eliminate(f(:n), g(:size(dofs)), Ke, fe(:n))
    call Ke%to_csr(starts, found, values)
    call Ke%from_rows(world, n, n, starts(:n + 1), found(:starts(n + 1) - 1), values(:starts(n + 1) - 1))
    call Ke%multiply(u(:n), f(:n))
    call expect('the eliminated system', near(f(:n) - fe(:n), spread(0, 1, n)))
    if (rank == 1) call solver%solve(f(:n), u(:n), result, stat=stat, errmsg=message)
    if (rank /= 1) call solver%solve(f(:n), u(:n), result, fixed_at=g(:size(dofs)), stat=stat, errmsg=message)
    call expect('no fixed values on one rank', refused('give fixed_at'))
  end subroutine

  ! The rows `own` of the symmetric matrix with that diagonal, and `beside(i)` at (i, i + 1).
  type(nz_matrix) function tridiagonal(own, middle, beside)
    integer, intent(in) :: own(:)
    real(dp), intent(in) :: middle(:), beside(:)
    integer :: offsets(size(own) + 1), i, j, e
    integer(int64) :: columns(3 * size(own))
    real(dp) :: values(3 * size(own))
    e = 0
    offsets(1) = 1
    do i = 1, size(own)
      do j = max(own(i) - 1, 1), min(own(i) + 1, size(middle))
        e = e + 1
        columns(e) = j
        values(e) = middle(j)
        if (j /= own(i)) values(e) = beside(min(j, own(i)))
      end do
      offsets(i + 1) = e + 1
    end do
    call tridiagonal%from_rows(world, size(own), size(own), offsets, columns(:e), values(:e))
  end function

  ! In SI units, with a load on each node. It hangs on a spring, and its last node is pulled by 0.1 mm.
  subroutine steel_bar()
    integer, parameter :: n = 29
    real(dp), parameter :: steel = 2e9_dp, load = 770, pulled = 1e-4_dp, penalty = 1e30_dp
    type(nz_solver) :: solver
    type(nz_result) :: result
    integer, allocatable :: own(:), nodes(:)
    real(dp) :: exact(n + 1), f(n + 1), u(n + 1), middle(n + 1), beside(n)
    integer :: i
    allocate (own, source=[(i, i=max(place, 0) * (n + 1) / owners + 1, (place + 1) * (n + 1) / owners)])
    allocate (nodes, source=pack(own, own <= n))
    exact(:n) = [(pulled * i / n + load * i * (n - i) / (2 * steel), i=1, n)]
    exact(n + 1) = load - steel * (exact(n) - exact(n - 1))
    middle = [(2 * steel, i=1, n - 1), steel, 0.0_dp]
    beside = [(-steel, i=1, n - 1), 1.0_dp]
    f = [(load, i=1, n), pulled]

    call solver%create(tridiagonal(own, middle, beside), 'gmres', 'saddle-point')
    u = 0
    call solver%solve(f(own), u(:size(own)), result)
    call expect('a multiplier', result%status == NZ_CONVERGED .and. all(abs(u(:size(own)) / exact(own) - 1) < 1e-5_dp))

    middle(n) = middle(n) + penalty
    f(n) = f(n) + penalty * pulled
    call solver%create(tridiagonal(nodes, middle(:n), beside), 'cg', 'jacobi')
    u = 0
    call solver%solve(f(nodes), u(:size(nodes)), result)
    call expect('a penalty', result%status == NZ_CONVERGED .and. all(abs(u(:size(nodes)) / exact(nodes) - 1) < 1e-5_dp))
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
    call solver%set('degree', 3 + 2*slip)
    call solver%solve(b, u, results)
    call expect('the largest degree', index(solver%report(), 'degree 5') > 0)
    u = 0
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

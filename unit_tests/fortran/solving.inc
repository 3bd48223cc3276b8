! The tests of a solver's options, of saddle points, of several right-hand sides and of modes.
module solving
  use, intrinsic :: iso_c_binding, only: c_f_pointer
  use checks
  implicit none
  private
  public :: options, preconditioner_alone, saddle_point, edge_elements, structures, load_cases, modes

  integer :: starts(2) = 0  ! that the monitor has seen, of each column

contains

  logical function stop_the_second(iteration)
    type(nz_iteration), intent(in) :: iteration
    if (iteration%number == 0) starts(iteration%column) = starts(iteration%column) + 1
    stop_the_second = iteration%column /= 2
  end function

  ! The tridiagonal (-1, 2, -1).
  type(nz_matrix) function chain(n) result(A)
    integer, intent(in) :: n
    integer :: i
    call A%from_coo(n, n, [(i, i=1, n), (i, i + 1, i=1, n - 1)], [(i, i=1, n), (i + 1, i, i=1, n - 1)], &
                    [(2.0_dp, i=1, n), (-1.0_dp, -1.0_dp, i=1, n - 1)])
  end function

  subroutine options()
    integer, parameter :: n = 200
    type(nz_solver) :: solver
    type(nz_result) :: result
    real(dp) :: b(n), u(n), table(2 * n, 3)
    integer :: i
    call solver%create(chain(n), 'cg', 'amg')
    call expect('no report before a solve', solver%report() == '')
    call solver%set('smoother', NZ_L1_JACOBI)
    call solver%set('degree', 3)
    call solver%set('coarse_rows', 20)
    call solver%set('rtol', 1e-12_dp)
    table = huge(1.0_dp)
    table(::2, 1) = 1
    table(::2, 3) = [(i, i=1, n)]
    call solver%set_near_null_space(table(::2, ::2))
    b = [(0, i=1, n - 1), n + 1]
    u = 0
    call solver%solve(b, u, result)
    call expect('multigrid', result%iterations <= 30 .and. near(u, [(i, i=1, n)]))
    call expect('its smoother', index(solver%report(), '3 steps of l1-Jacobi') > 0)
    call expect('two vectors on its coarse levels', index(solver%report(), 'in blocks of 2') > 0)
    call solver%set_near_null_space(transpose(table(::2, :)), stat=stat, errmsg=message)
    call expect('vectors the wrong way round', refused('vectors has 3 rows, but needs 200'))
  end subroutine

  ! | 2  0  1 |
  ! | 0  4  1 |   The Schur complement is 1/2 + 1/4 + c.
  ! | 1  1 -c |
  ! ILU is exact for a tridiagonal matrix.
  subroutine preconditioner_alone()
    type(nz_matrix) :: A
    type(nz_solver) :: solver
    type(nz_vector) :: v, w
    real(dp) :: z(3), spaced(5)
    call A%from_csr(3, 3, [1, 3, 6, 8], [1, 2, 1, 2, 3, 2, 3], real([2, 1, -3, 4, 1, 2, 5], dp))
    call solver%create(A, 'gmres', 'ilu')
    call solver%precondition(real([4, 8, 19], dp), z)
    call expect('z = M r', near(z, [1, 2, 3]))
    spaced = [-4, 7, 15, 7, 17]
    call solver%precondition(spaced(::2), transpose=.true.)
    call expect('transposed, in place on a section', near(spaced, [1, 7, 2, 7, 3]))
    call v%create(3)
    call w%create(3)
    call v%set(real([-4, 15, 17], dp))
    call solver%precondition(v, w, transpose=.true.)
    call w%get(z)
    call expect('transposed, on vectors', near(z, [1, 2, 3]))
    call v%set(real([8, 16, 38], dp))
    call solver%precondition(v)
    call v%get(z)
    call expect('in place on a vector', near(z, [2, 4, 6]))
    call solver%precondition(spaced, z, stat=stat, errmsg=message)
    call expect('r too long', refused('r has 5 elements'))
  end subroutine

  subroutine saddle_point()
    type(nz_matrix) :: A, S, none
    type(nz_solver) :: solver
    type(nz_result) :: result
    real(dp) :: u(3)
    call A%from_coo(3, 3, [1, 2, 1, 2, 3, 3, 3], [1, 2, 3, 3, 1, 2, 3], real([2, 4, 1, 1, 1, 1, 0], dp))
    call S%from_coo(1, 1, [1], [1], [0.75_dp])
    call solver%create(A, 'MINRES rtol=1d-12', 'saddle-point degree=1   ')
    call solver%set_matrix('schur ', S)
    call solver%set_constraints([3])
    call solver%set_coordinates(reshape([1.0_dp, 2.0_dp], [2, 1]))
    u = 0
    call solver%solve(real([5, 11, 3], dp), u, result)
    call expect('a saddle point', result%status == NZ_CONVERGED .and. near(u, [1, 2, 3]))
    call expect('the given Schur complement', index(solver%report(), 'the given matrix') > 0)
    call A%update_values(real([2, 4, 1, 1, 1, 1, -1], dp))
    call S%update_values([1.75_dp])
    call solver%solve(real([7, 9, 4], dp), u, result)
    call expect('its new values', result%status == NZ_CONVERGED .and. near(u, [3, 2, 1]))
    call solver%set_constraints([3], base=0, stat=stat, errmsg=message)
    call expect('a constraint that is no row', refused('from 0 to 2'))
    call solver%set_schur(none, stat)
    call expect('no Schur complement', stat == NZ_INVALID_HANDLE)
  end subroutine

  ! One triangle, whose edges run round it.
  subroutine edge_elements()
    type(nz_matrix) :: A, G
    type(nz_solver) :: solver
    type(nz_result) :: result
    real(dp) :: u(3)
    call A%from_coo(3, 3, [1, 1, 1, 2, 2, 2, 3, 3, 3], [1, 2, 3, 1, 2, 3, 1, 2, 3], real([2, 1, 1, 1, 2, 1, 1, 1, 2], dp))
    call G%from_coo(3, 3, [1, 1, 2, 2, 3, 3], [1, 2, 2, 3, 3, 1], real([-1, 1, -1, 1, -1, 1], dp))
    call solver%create(A, 'cg', 'auxiliary-space')
    call solver%set_matrix('gradient', G)
    call solver%set_coordinates(reshape(real([0, 0, 1, 0, 0, 1], dp), [2, 3]))
    u = 0
    call solver%solve(real([7, 8, 9], dp), u, result)
    call expect('edge elements', result%status == NZ_CONVERGED .and. near(u, [1, 2, 3]))
    call expect('their gradients', index(solver%report(), 'for the gradients, on 3 of 3 rows') > 0)
  end subroutine

  ! Springs on each dof of two nodes with rotations.
  subroutine structures()
    real(dp), parameter :: xyz(3, 2) = reshape([0, 0, 0, 1, 0, 0], [3, 2])
    type(nz_matrix) :: K
    type(nz_solver) :: solver
    type(nz_result) :: result
    real(dp) :: u(12)
    integer :: i
    call K%from_coo(12, 12, [(i, i = 1, 12)], [(i, i = 1, 12)], [(2.0_dp, i = 1, 12)])
    call solver%create(K, 'cg', 'amg')
    call solver%set_coordinates(xyz, rotations=.true.)
    u = 0
    call solver%solve([(2.0_dp * i, i = 1, 12)], u, result)
    call expect('a solve on nodes with rotations', near(u, [(i, i = 1, 12)]))
    call expect('their 6 dofs', index(solver%report(), 'in blocks of 6') > 0)

    call solver%create(K, 'cg', 'amg')
    call solver%set_nodes([(mod(i, 4), i = 1, 12)])
    u = 0
    call solver%solve([(2.0_dp * i, i = 1, 12)], u, result)
    call expect('a solve on nodes as given', near(u, [(i, i = 1, 12)]))
    call expect('their 3 dofs', index(solver%report(), 'in blocks of 3') > 0)
  end subroutine

  subroutine load_cases()
    real(dp), parameter :: b(3, 2) = reshape([0, 0, 4, 1, 0, 1], [3, 2])
    type(nz_solver) :: solver
    type(nz_result) :: results(3)
    type(nz_vector) :: v
    real(dp) :: u(3, 2), table(5, 5), copy(8)
    real(dp), pointer :: on_device(:, :)
    call solver%create(chain(3), 'cg', 'jacobi')
    u = 0
    call solver%solve(b, u, results(:2), monitor=stop_the_second)
    call expect('a monitor', all(results(:2)%status == [NZ_CONVERGED, NZ_STOPPED]) .and. all(starts == 1))
    u = 0
    call solver%solve(b, u, results(:2))
    call expect('two columns', near([u], [1, 2, 3, 1, 1, 1]) .and. all(results(:2)%iterations == [3, 2]))

    table = 7
    table(2:4, 2:4:2) = b
    results(2)%status = -1
    call solver%solve(table(2:4, 2:4:2), table(5:1:-2, 5:1:-4), results(::2))
    call expect('sections of one array', near(table(:, 5), [3, 7, 2, 7, 1]) .and. near(table(:, 1), [1, 7, 1, 7, 1]))
    call expect('a section of results', all(results%status == [NZ_CONVERGED, -1, NZ_CONVERGED]))
    call v%create(8)
    call c_f_pointer(v%data(), on_device, [4, 2])
    call solver%solve(b, on_device(2:, :), results(:2), x_memory=NZ_DEVICE)
    call v%get(copy)
    call expect('a section of device memory', near(copy, [0, 1, 2, 3, 0, 1, 1, 1]))
    call solver%solve(b(:, :0), u(:, :0), results(:0), stat=stat)
    call expect('no columns', stat == NZ_SUCCESS)
    call solver%solve(b, u, results, stat=stat, errmsg=message)
    call expect('a result too many', refused('there are 3 results'))
    call solver%solve(table(:3, :2), table(3:, 2:3), results(:2), stat=stat, errmsg=message)
    call expect('sections that share an element', refused('b and x overlap'))
  end subroutine

  ! Of a bar in linear elements, whose mass matrix is (1, 4, 1) / 6.
  subroutine modes()
    integer, parameter :: n = 50
    type(nz_matrix) :: M, none
    type(nz_solver) :: solver
    type(nz_result) :: result
    real(dp) :: angles(3), lambda(5), u(n + 1, 3), first(n)
    integer :: i
    angles = [1, 2, 3] * acos(-1.0_dp) / (n + 1)
    first = sin([(i, i=1, n)] * angles(1)) * sqrt(2.0_dp / (n + 1))
    call solver%create(chain(n), 'cg', 'amg')
    u = 0
    lambda = 0
    call solver%solve_modes(u(:n, :), lambda(::2), result, none, stat=stat)
    call expect('a mass matrix that was never made', stat == NZ_INVALID_HANDLE)
    call solver%solve_modes(u(:n, :), lambda(::2), result, stat=stat, errmsg=message)
    if (refused('needs LAPACK')) then
      print *, 'skipped: modes need LAPACK'
      return
    end if
    call expect('the modes converge', stat == NZ_SUCCESS .and. result%status == NZ_CONVERGED)
    call expect('their eigenvalues', all(abs(lambda(::2) - (2 - 2 * cos(angles))) < 1e-10_dp))
    call expect('the first', all(abs(abs(u(:n, 1)) - first) < 1e-7_dp) .and. near(u(n + 1, :), [0, 0, 0]))
    M = chain(n)
    call M%update_values([(4.0_dp, i=1, n), (1.0_dp, 1.0_dp, i=1, n - 1)] / 6)
    call solver%solve_modes(u(:n, :), lambda(:3), result, M=M)
    call expect('with a mass', all(abs(lambda(:3) - 6 * (1 - cos(angles)) / (2 + cos(angles))) < 1e-10_dp))
  end subroutine

end module

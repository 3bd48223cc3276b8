! The tests of constraints, of penalties and multipliers, of triangles and of a failure's cause, on bars of springs.
module constraints
  use checks
  implicit none
  private
  public :: fixed_dofs, ties, steel_bar, triangle, failure

contains

  ! With the further entries `i`, `j` and `a`, which may add a row.
  type(nz_matrix) function bar(nodes, stiffness, i, j, a) result(K)
    integer, intent(in) :: nodes, i(:), j(:)
    real(dp), intent(in) :: stiffness, a(:)
    integer :: e, n
    n = maxval([nodes, i])
    call K%from_coo(n, n, [(e, e, e + 1, e + 1, e=1, nodes - 1), i], [(e, e + 1, e, e + 1, e=1, nodes - 1), j], &
                    [([1, -1, -1, 1] * stiffness, e=1, nodes - 1), a])
  end function

  type(nz_matrix) function unit_bar()
    unit_bar = bar(5, 1.0_dp, [1], [1], [0.0_dp])
  end function

  subroutine fixed_dofs()
    real(dp), parameter :: g(2, 2) = reshape([0, 4, 1, 1], [2, 2])
    type(nz_matrix) :: A
    type(nz_solver) :: solver
    type(nz_result) :: results(2)
    real(dp) :: f(5, 2), u(5, 2), forces(2, 2), lambda(1)
    f = 0
    f(3, 2) = 2
    u = 7
    call A%constrain(unit_bar(), [1, 5])
    call A%tune()
    call solver%create(A, 'cg', 'amg')
    call solver%solve(f, u, results, fixed_at=g)
    call expect('fixed values for each column', near([u], [0, 1, 2, 3, 4, 1, 2, 3, 2, 1]))
    call A%reactions(f, u, forces)
    call expect('their reactions', near([forces], [-1, 1, -1, -1]))
    call solver%solve(f(:, 2), u(:, 2), results(1), fixed_at=g(:, 1))
    call expect('one column', results(1)%status == NZ_CONVERGED .and. near(u(:, 2), [0, 2, 4, 4, 4]))
    call solver%solve(f, u, results, stat=stat, errmsg=message)
    call expect('no fixed values', refused('give fixed_at'))
    call A%constrain(unit_bar(), [0, 4], stat=stat, errmsg=message)
    call expect('dofs from 0', refused('element 1 of dofs is 0'))

    u = 0
    call solver%solve_modes(u(:, :1), lambda, results(1), stat=stat, errmsg=message)
    if (refused('needs LAPACK')) then
      print *, 'skipped: modes need LAPACK'
      return
    end if
    call expect('the first mode', stat == NZ_SUCCESS .and. abs(lambda(1) - (2 - sqrt(2.0_dp))) < 1e-10_dp)
  end subroutine

  ! The first node is fixed, and u(5) = 2 u(3) + 4.
  subroutine ties()
    real(dp), parameter :: f(5) = 0, g(2) = [0, 4]
    type(nz_matrix) :: T, A, Ke
    type(nz_solver) :: solver
    type(nz_result) :: result
    real(dp) :: u(5), fe(5), forces(2), norm, values(25)
    integer :: offsets(6), columns(25), last
    call T%from_csr(2, 5, [1, 1, 2], [3], [2.0_dp])
    call A%constrain(unit_bar(), [0, 4], T, base=0)
    call solver%create(A, 'cg', 'jacobi')
    u = 1
    call A%impose(u, g)
    call expect('a start that meets them', near(u, [0, 1, 1, 1, 6]))
    call solver%solve(f, u, result, fixed_at=g)
    call expect('a tie', near(u, [0, -1, -2, -1, 0]))
    call A%reactions(f, u, forces)
    call expect('its force', near(forces, [1, 1]))
    call A%free_norm(real([9, 3, 2, 0, 1], dp), norm)
    call expect('the free norm', near([norm], [5]))

    call A%eliminate(f, g, Ke, fe)
    call Ke%to_csr(offsets, columns, values)
    last = offsets(6) - 1
    call Ke%from_csr(5, 5, offsets, columns(:last), values(:last))
    call solver%create(Ke, 'cg', 'none')
    u = 0
    call solver%solve(fe, u, result)
    call expect('the eliminated system', near(u, [0, -1, -2, -1, 0]))
  end subroutine

  ! In SI units, with a load on each node. One end is held, and the other is pulled by 0.1 mm.
  subroutine steel_bar()
    integer, parameter :: n = 40
    real(dp), parameter :: steel = 2e9_dp, load = 770, pulled = 1e-4_dp, penalty = 1e30_dp
    type(nz_solver) :: solver
    type(nz_result) :: result
    real(dp) :: exact(0:n), u(0:n), force
    integer :: i
    exact = [(pulled * i / n + load * i * (n - i) / (2 * steel), i=0, n)]
    force = load - steel * (exact(n) - exact(n - 1))
    call solver%create(bar(n + 1, steel, [1, n + 1], [1, n + 1], [penalty, penalty]), 'cg', 'jacobi')
    u = 0
    call solver%solve([(load, i=1, n), load + penalty * pulled], u, result)
    call expect('a penalty', result%status == NZ_CONVERGED .and. all(abs(u - exact) < 1e-5_dp * pulled))
    call solver%create(bar(n, steel, [1, n, n + 1], [1, n + 1, n], [steel, 1.0_dp, 1.0_dp]), 'gmres', 'saddle-point')
    u = 0
    call solver%solve([(load, i=1, n), pulled], u, result)
    call expect('a multiplier', result%status == NZ_CONVERGED .and. all(abs(u(:n - 1) - exact(1:)) < 1e-5_dp * pulled))
    call expect('its force', abs(u(n) / force - 1) < 1e-5_dp)
  end subroutine

  subroutine triangle()
    type(nz_matrix) :: L, A
    real(dp) :: y(3)
    call L%from_csr(3, 3, [1, 2, 4, 6], [1, 1, 2, 2, 3], real([2, -1, 2, -1, 2], dp))
    call A%from_triangle(L)
    call A%multiply(real([1, 2, 3], dp), y)
    call expect('a mirrored triangle', near(y, [0, 0, 4]))
    call A%update_values(real([3, 1, 3, 2, 3], dp))
    call A%multiply(real([1, 2, 3], dp), y)
    call expect('its new values', near(y, [5, 13, 13]))
  end subroutine

  ! A free bar has a solution only for a load that is in balance.
  subroutine failure()
    real(dp), parameter :: f(5, 2) = reshape([1, 0, 0, 0, -1, 1, 0, 0, 0, 0], [5, 2])
    type(nz_solver) :: solver
    type(nz_result) :: results(2)
    real(dp) :: u(5, 2)
    call solver%create(unit_bar(), 'minres', 'none')
    u = 0
    call solver%solve(f, u, results)
    call expect('no cause without a failure', solver%cause() == '')
    call expect('the cause of a failure', index(solver%cause(2), 'singular') > 0)
  end subroutine

end module

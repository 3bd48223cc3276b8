! The Fortran module, as a program uses it. With any argument, it makes an error that it does not catch.
include 'checks.inc'
include 'constraints.inc'
include 'solving.inc'

program fortran_test
  use, intrinsic :: iso_c_binding
  use checks
  use constraints
  use solving
  implicit none

  integer, parameter :: offsets(4) = [1, 3, 6, 8], columns(7) = [1, 2, 1, 2, 3, 2, 3]
  real(dp), parameter :: values(7) = [2, -1, -1, 2, -1, -1, 2], x(3) = [1, 2, 3]
  type(nz_matrix) :: T

  call T%from_csr(3, 3, offsets, columns, values, stat=stat)
  call expect('a call before nz_initialize', stat == NZ_NOT_INITIALIZED)
  call nz_initialize(threads=2)
  if (command_argument_count() > 0) call T%from_csr(3, 3, offsets(:3), columns, values)
  call T%from_csr(3, 3, offsets, columns, values)
  call products()
  call sections()
  call device_memory()
  call other_forms()
  call solves()
  call options()
  call preconditioner_alone()
  call saddle_point()
  call edge_elements()
  call structures()
  call load_cases()
  call modes()
  call fixed_dofs()
  call ties()
  call steel_bar()
  call triangle()
  call failure()
  call errors()
  call nz_finalize()
  call nz_synchronize(stat)
  call expect('a call after nz_finalize', stat == NZ_NOT_INITIALIZED)
  if (failures > 0) error stop 1

contains

  subroutine products()
    real(dp) :: y(3)
    y = 9
    call T%multiply(x, y)
    call expect('T x', near(y, [0, 0, 4]))
    call T%tune()
    call T%multiply(x, y, alpha=2, beta=0.5)
    call expect('alpha and beta, tuned', near(y, [0, 0, 10]))
    call T%multiply(x, y, .true., stat=stat, errmsg=message)
    call expect('a transpose in the place of alpha', refused('real or integer') .and. near(y, [0, 0, 10]))
    call expect('the choice', index(T%choice(), 'v1:') == 1)
  end subroutine

  subroutine sections()
    type point
      real(dp) :: u
      integer :: tag
    end type
    real(dp) :: table(2, 3)
    type(point) :: points(3)
    table = 7
    table(1, :) = [3, 2, 1]
    call T%multiply(table(1, 3:1:-1), table(2, :), beta=1)
    call expect('sections of one array', near(table(2, :), [7, 7, 11]) .and. near(table(1, :), [3, 2, 1]))
    points = point(1, 5)
    call T%multiply(x, points%u, beta=1)
    call expect('a component', near(points%u, [1, 1, 5]) .and. all(points%tag == 5))
  end subroutine

  subroutine device_memory()
    type(nz_vector) :: u, v
    real(dp), pointer :: on_device(:)
    real(dp) :: y(6)
    call u%create(3)
    call v%create(6)
    call u%set(x)
    call c_f_pointer(v%data(), on_device, [6])
    call T%multiply(u, on_device(2::2), memory=NZ_DEVICE)
    call v%get(y)
    call expect('a section of device memory', near(y, [0, 0, 0, 0, 0, 4]))
    call T%multiply(on_device(2::2), y(:3), memory=NZ_DEVICE, y_memory=NZ_HOST)
    call expect('from the device to the host', near(y(:3), [0, -4, 8]))
    call T%multiply(u, v, stat=stat, errmsg=message)
    call expect('a vector of the wrong length', refused('y has 6 elements'))
    call v%destroy()
  end subroutine

  subroutine other_forms()
    type(nz_matrix) :: R
    real(dp) :: y(3)
    real :: narrow(2)
    integer :: unit
    call R%from_coo(2, 3, [2, 1, 2, 1], [3, 3, 2, 1], [0.0_dp, 0.0_dp, 0.0_dp, 0.0_dp])
    call R%update_values([4.0_dp, 2.0_dp, 3.0_dp, 1.0_dp])
    call R%multiply(x(:2), y, transpose=.true.)
    call expect('COO, transposed', near(y, [1, 6, 10]))

    open (newunit=unit, file='fortran_test.mtx')
    write (unit, '(a)') '%%MatrixMarket matrix array real general', '1 2', '5', '6'
    flush (unit)
    call R%read('fortran_test.mtx   ')
    close (unit, status='delete')
    call expect('a file', all([R%rows(), R%cols(), int(R%entries())] == [1, 2, 2]))

    call R%from_csr(2, 3, [0_c_int64_t, 2_c_int64_t, 4_c_int64_t], [0, 2, 1, 2], [1., 2., 3., 4.], base=0, &
                    stat=stat, errmsg=message)
    if (refused('leaves out float')) then
      print *, 'skipped: float is not compiled'
    else
      call R%multiply([1., 2., 3.], narrow)
      call expect('single precision, 64-bit offsets from 0', near(real(narrow, dp), [7, 18]))
    end if
  end subroutine

  subroutine solves()
    type(nz_solver) :: solver
    type(nz_vector) :: b
    type(nz_result) :: result
    real(dp) :: u(5)
    call b%create(3)
    call T%multiply(x, b)
    call solver%create(T, 'cg', 'jacobi')
    call solver%set('max_iterations', 1)
    u = 0
    call solver%solve(b, u(::2), result)
    call expect('not converging is a result', result%status == NZ_ITERATION_LIMIT .and. result%iterations == 1)
    call solver%set('max_iterations', 10)
    call solver%set('rtol', 1e-12_dp)
    call solver%set('keep_preconditioner', .false.)
    call solver%solve(b, u(::2), result)
    call expect('a solve', result%status == NZ_CONVERGED .and. near(u, [1, 0, 2, 0, 3]))
    call solver%set('rtol', 'small', stat, message)
    call expect('an option that is no number', refused('rtol must be real'))
    call solver%set_coordinates(reshape(x, [3, 1]), stat)
    call expect('the coordinates of one node', stat == NZ_SUCCESS)
    call solver%set_coordinates(reshape(x, [1, 3]), stat, message)
    call expect('coordinates the wrong way round', refused('axes is 1'))
    call solver%destroy()
  end subroutine

  subroutine errors()
    type(nz_matrix) :: none
    real(dp) :: y(4)
    y = 7
    call T%from_csr(3, 3, offsets(:3), columns, values, stat=stat, errmsg=message)
    call expect('offsets one short', refused('offsets has 3 elements, but needs 4'))
    call T%from_csr(3, 3, offsets - 1, columns - 1, values, stat=stat, errmsg=message)
    call expect('the wrong base', refused('index base is 1'))
    call T%update_values(values(:6), stat=stat, errmsg=message)
    call expect('too few values', refused('values has 6'))
    call T%multiply(x, y, stat=stat, errmsg=message)
    call expect('y too long', refused('y has 4 elements'))
    call none%multiply(x, y(:3), stat=stat, errmsg=message)
    call expect('no matrix', stat == NZ_INVALID_HANDLE .and. near(y, [7, 7, 7, 7]))
    call T%multiply(x, y(:3), stat=stat)
    call expect('the matrix outlives its failed replacement', stat == NZ_SUCCESS .and. near(y, [0, 0, 4, 7]))
  end subroutine

end program

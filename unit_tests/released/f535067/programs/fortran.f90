! Every procedure of the Fortran module in one process, with its arguments by keyword and by position.
! It takes the folder of the stored files, and then 1 if the build has float.
program released
  use, intrinsic :: iso_c_binding
  use nonzero
  implicit none

  ! T = tridiag(-1, 2, -1), for which T (1, 2, 3) = (0, 0, 4).
  integer, parameter :: dp = c_double, offsets(4) = [1, 3, 6, 8], columns(7) = [1, 2, 1, 2, 3, 2, 3]
  integer, parameter :: row_indices(7) = [1, 1, 2, 2, 2, 3, 3]
  real(dp), parameter :: values(7) = [2, -1, -1, 2, -1, -1, 2], x(3) = [1, 2, 3], b(3) = [0, 0, 4]
  type(nz_matrix) :: T
  integer :: failures = 0, stat
  character(200) :: message = ''
  character(4096) :: folder
  character :: has_float

  call get_command_argument(1, folder)
  call get_command_argument(2, has_float)
  call nz_synchronize(stat, message)
  call expect('a call before nz_initialize', stat == NZ_NOT_INITIALIZED .and. len_trim(message) > 0)
  call nz_initialize(device=-1, threads=0, stream=c_null_ptr, stat=stat, errmsg=message)
  call expect('nz_initialize', stat == NZ_SUCCESS)
  call expect('the statuses', &
              all([NZ_INVALID_ARGUMENT, NZ_INVALID_HANDLE, NZ_OUT_OF_MEMORY, NZ_FAILURE] == [1, 2, 4, 5]))
  call expect('the endings', all([NZ_CONVERGED, NZ_ITERATION_LIMIT, NZ_STAGNATION, NZ_BREAKDOWN, &
                                  NZ_NOT_POSITIVE_DEFINITE, NZ_NOT_FINITE] == [0, 1, 2, 3, 4, 5]))
  call T%from_csr(3, 3, offsets, columns, values)
  call matrices()
  call products()
  call vectors()
  call solves()
  if (has_float == '1') then
    call single_precision()
  else
    print *, 'skipped: NONZERO_SCALARS leaves out float'
  end if
  call T%destroy()
  call nz_finalize()
  if (failures > 0) error stop 1

contains

  subroutine expect(claim, holds)
    character(*), intent(in) :: claim
    logical, intent(in) :: holds
    if (holds) return
    print *, 'failed: ', claim, '; the last message is: ', trim(message)
    failures = failures + 1
  end subroutine

  logical function near(found, expected)
    real(dp), intent(in) :: found(:), expected(:)
    near = all(abs(found - expected) < 1e-4_dp)
  end function

  subroutine expect_product(claim, A, expected)
    character(*), intent(in) :: claim
    type(nz_matrix), intent(in) :: A
    real(dp), intent(in) :: expected(3)
    real(dp) :: y(3)
    call A%multiply(x, y)
    call expect(claim, near(y, expected))
  end subroutine

  subroutine matrices()
    type(nz_matrix) :: A
    call A%from_csr(3, 3, int(offsets - 1, c_int64_t), columns - 1, values, 0, NZ_HOST, stat, message)
    call expect_product('CSR by position', A, b)
    call A%from_csr(rows=3, cols=3, offsets=offsets, columns=columns, values=2*values, base=1, memory=NZ_HOST)
    call expect_product('CSR by keyword', A, 2*b)
    call A%from_coo(3, 3, row_indices, columns, values, 1, NZ_HOST, stat, message)
    call expect_product('COO by position', A, b)
    call A%from_coo(rows=3, cols=3, row_indices=row_indices, columns=columns, values=2*values, base=1, memory=NZ_HOST)
    call expect_product('COO by keyword', A, 2*b)
    call A%tune()
    call A%tune(choice='v1:diagonals')
    call A%update_values(values=3*values, memory=NZ_HOST)
    call expect_product('new values', A, 3*b)
    call expect('the choice', len_trim(A%choice()) > 0)
    call A%read(path=trim(folder)//'/symmetric.mtx', kind=dp)
    call expect_product('a stored file', A, [0.0_dp, 1.0_dp, 4.0_dp])
    call expect('its shape', all([A%rows(), A%cols(), int(A%entries())] == [3, 3, 7]))
    call A%from_csr(3, 3, offsets(:3), columns, values, stat=stat, errmsg=message)
    call expect('too few offsets', stat == NZ_INVALID_ARGUMENT)
    call A%destroy(stat, message)
  end subroutine

  subroutine products()
    real(dp) :: y(6)
    y = 1
    call T%multiply(x, y(::2), 2.0_dp, 1.0_dp, .true., NZ_HOST, NZ_HOST, stat, message)
    call expect('a product by position', near(y(::2), 2*b + 1))
    call T%multiply(x=x, y=y(2::2), alpha=3, beta=0.5, transpose=.false., memory=NZ_HOST, y_memory=NZ_HOST)
    call expect('a product by keyword', near(y(2::2), 3*b + 0.5_dp))
  end subroutine

  subroutine vectors()
    type(nz_vector) :: u, v
    real(dp), pointer :: on_device(:)
    real(dp) :: y(3)
    call u%create(3)
    call v%create(length=3, kind=dp)
    call u%set(values=x, memory=NZ_HOST)
    call T%multiply(u, v)
    call T%multiply(x, v, beta=1)
    call c_f_pointer(v%data(), on_device, [3])
    call T%multiply(u, on_device, beta=1, memory=NZ_DEVICE)
    call nz_synchronize()
    call v%get(values=y, memory=NZ_HOST)
    call expect('products on the device', near(y, 3*b))
    call u%destroy()
    call v%destroy()
  end subroutine

  subroutine solves()
    type(nz_solver) :: solver
    type(nz_vector) :: f, v
    type(nz_result) :: result
    real(dp) :: u(3)
    call solver%create(T, 'cg', 'jacobi')
    call solver%set('rtol', 1e-10_dp)
    call solver%set(option='max_iterations', value=50)
    call solver%set('preconditioned_residual', .true.)
    u = 0
    call solver%solve(b=b, x=u, result=result, memory=NZ_HOST, x_memory=NZ_HOST)
    call expect('a solve', result%status == NZ_CONVERGED .and. near(u, x))
    call expect('its result', result%iterations > 0 .and. result%relative_residual < 1e-8_dp)

    call solver%create(A=T, method='gmres', preconditioner='none')
    call solver%set_coordinates(coordinates=reshape(x, [3, 1]))
    call f%create(3)
    call v%create(3)
    call f%set(b)
    call solver%solve(f, v, result, NZ_HOST, NZ_HOST, stat, message)
    call v%get(u)
    call expect('a solve on the device', result%status == NZ_CONVERGED .and. near(u, x))
    call solver%destroy()
  end subroutine

  subroutine single_precision()
    type(nz_matrix) :: A
    type(nz_solver) :: solver
    type(nz_result) :: result
    real(c_float) :: y(3), u(3)
    call A%from_csr(3, 3, offsets, columns, real(values, c_float))
    call A%multiply(real(x, c_float), y)
    call solver%create(A, 'cg', 'none')
    call solver%set('rtol', 1e-5)
    u = 0
    call solver%solve(y, u, result)
    call expect('single precision', near(real(y, dp), b) .and. near(real(u, dp), x))
  end subroutine

end program

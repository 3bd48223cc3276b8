! The Fortran module across ranks. Each owns one row of a matrix of ones, so each element of A x is the sum of x.
program released_ranks
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi
  use nonzero
  implicit none

  integer :: error, provided

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  call nz_initialize()
  call multiply()
  call nz_finalize()
  call MPI_Finalize(error)

contains

  subroutine multiply()
    type(nz_matrix) :: A
    integer :: rank, ranks, j
    double precision :: y(1)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    call A%from_rows(MPI_COMM_WORLD, 1, 1, [1, 1 + ranks], [(int(j, int64), j=1, ranks)], [(1d0, j=1, ranks)])
    call A%multiply([rank + 1d0], y)
    call A%from_rows(comm=MPI_COMM_WORLD, rows=1, cols=1, offsets=[0_int64, int(ranks, int64)], &
                     columns=[(int(j, int64), j=0, ranks - 1)], values=[(1d0, j=1, ranks)], base=0, memory=NZ_HOST)
    call A%multiply([rank + 1d0], y, beta=1)
    if (abs(y(1) - ranks*(ranks + 1)) > 1d-12) error stop 'the product is wrong'
  end subroutine

end program

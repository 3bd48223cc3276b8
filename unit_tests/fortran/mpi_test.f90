! A row of the tridiagonal (-1, 2, -1) on each rank.
program across_ranks
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi
  use nonzero
  implicit none

  type(nz_matrix) :: A
  type(nz_solver) :: cg
  type(nz_result) :: result
  integer :: provided, rank, ranks, error, j
  integer(int64), allocatable :: columns(:)
  double precision :: b(1), x(1)

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call nz_initialize()
  allocate (columns, source=[(int(j, int64), j=max(1, rank), min(ranks, rank + 2))])
  call A%from_rows(MPI_COMM_WORLD, 1, 1, [1, 1 + size(columns)], columns, merge(2d0, -1d0, columns == rank + 1))
  call A%multiply([rank + 1d0], b)
  if (abs(b(1) - merge(ranks + 1, 0, rank == ranks - 1)) > 1d-12) error stop 'the product is wrong'
  call cg%create(A, 'cg', 'jacobi')
  x = 0
  call cg%solve(b, x, result)
  if (result%status /= NZ_CONVERGED .or. abs(x(1) - rank - 1) > 1d-7) error stop 'the solution is wrong'
  deallocate (columns)
  call nz_finalize()
  call MPI_Finalize(error)
end program

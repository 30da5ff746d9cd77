! solver SECONDS: Jacobi iterations on a ring of ranks. Build with -DBINDING=1 (mpif.h), 2 (mpi) or
! 3 (mpi_f08).
program solver
#if BINDING == 2
  use mpi
#elif BINDING == 3
  use mpi_f08
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  integer, parameter :: n = 32
  double precision, save :: grid(n, 0:n + 1), next(n, n)
  double precision :: seconds, start, elapsed(1), longest(1), first
  integer :: rank, ranks, error, sweep, log
  character(len=32) :: word

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call get_command_argument(1, word)
  read (word, *) seconds
  write (word, '(a, i0, a)') 'solver.', rank, '.out'
  open (newunit=log, file=word)
  grid = rank + 1
  first = 0
  longest = 0
  start = MPI_Wtime()
  do while (longest(1) < seconds)
    call MPI_Sendrecv(grid(:, n), n, MPI_DOUBLE_PRECISION, mod(rank + 1, ranks), 0, &
                      grid(:, 0), n, MPI_DOUBLE_PRECISION, mod(rank + ranks - 1, ranks), 0, &
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    do sweep = 1, 1500
      next = (grid(:, 0:n - 1) + grid(:, 1:n) + grid(:, 2:n + 1)) / 3
      grid(:, 1:n) = next
    end do
    if (first == 0) first = sum(next)
    write (log, *) next(1, 1)
    flush (log)
    elapsed = MPI_Wtime() - start
    call MPI_Allreduce(elapsed, longest, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error)
  end do
  if (rank == 0) print '(a, g0)', 'result ', first
  call MPI_Finalize(error)
end program

// Fortran bindings that call C's, through the GOT as MPICH's do.
#include "operands.h"
#include "stage.h"

int MPI_Barrier(PARAMETERS(1));
int MPI_Bcast(PARAMETERS(5));

int mpi_barrier_f08_(PARAMETERS(2)) {
    answer(__func__, word1);
    return MPI_Barrier(word0);
}

int mpi_bcast_(PARAMETERS(6)) {
    return (int)mix(MPI_Bcast(ARGUMENTS(5)), answer(__func__, word5));
}

// Passes and gets a floating-point value.
#include "actor.h"

double shmem_double_atomic_swap(double* target, double value, int pe);

VERB(shmem_double_atomic_swap) {
    return (long)(shmem_double_atomic_swap((double*)STAGE->operands, 1.625, 3) * 4);
}

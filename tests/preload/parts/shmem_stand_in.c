// The functions of OpenSHMEM that a preload may ask, and those with floating-point values.
#include "stage.h"

int shmem_my_pe(void) {
    return 0;
}

int shmem_n_pes(void) {
    return 1;
}

void shmem_query_thread(int* level) {
    *level = 3;
}

double shmem_double_atomic_swap(double* target, double value, int pe) {
    return (double)answer(__func__, mix((long)(value * 8), (long)target + pe)) / 4;
}

// A module that uses other_library.c.
#include <stdio.h>

void shmem_init(void);
void shmem_finalize(void);
long shmem_long_fadd(const long* target, long value, int pe);
void shmem_double_p(double* target, double value, int pe);
void shmem_quiet(void);

void run(void) {
    long counter = 40;
    double cell = 0;
    shmem_init();
    shmem_double_p(&cell, 1.5, 0);
    shmem_quiet();
    printf("got %ld %g\n", shmem_long_fadd(&counter, 2, 0), cell);
    shmem_finalize();
}

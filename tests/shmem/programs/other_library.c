// An OpenSHMEM library that Fathom does not know. It prints each call that reaches it.
#include <stdio.h>
#include <string.h>

void shmem_init(void) {
    puts("init");
}

void shmem_finalize(void) {
    puts("finalize");
}

void shmem_info_get_name(char* name) {
    static const char vendor[] = "Other OpenSHMEM";
    memcpy(name, vendor, sizeof(vendor));
}

int shmem_n_pes(void) {
    return 1;
}

int shmem_pe_accessible(int pe) {
    return pe == 0;
}

long shmem_long_fadd(const long* target, long value, int pe) {
    printf("fadd %ld %d\n", value, pe);
    return *target;
}

void shmem_double_p(double* target, double value, int pe) {
    printf("p %g %d\n", value, pe);
    *target = value;
}

void shmem_quiet(void) {
    puts("quiet");
}

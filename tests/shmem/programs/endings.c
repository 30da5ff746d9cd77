// The ways for a program to end: shmem-endings return|exit|global-exit|kill|allocate MEGABYTES
#include <shmem.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char** arguments) {
    const char* ending = count > 1 ? arguments[1] : "";
    int level = 0;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &level);
    static long word;
    shmem_long_p(&word, 1, (shmem_my_pe() + 1) % shmem_n_pes());
    shmem_barrier_all();
    if (strcmp(ending, "exit") == 0) {
        exit(3);
    } else if (strcmp(ending, "global-exit") == 0) {
        shmem_global_exit(4);
    } else if (strcmp(ending, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(ending, "allocate") == 0 && count > 2) {
        puts(shmem_malloc(strtoul(arguments[2], NULL, 10) << 20) ? "fits" : "does not fit");
        shmem_finalize();
    }
    return 0;
}

// Has a profiler's barrier built in, which reaches the library behind the preload's back.
#include <pshmem.h>
#include <shmem.h>

void shmem_barrier_all(void) {
    pshmem_barrier_all();
}

int main(void) {
    int level = 0;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &level);
    long* word = shmem_malloc(sizeof(long));
    shmem_long_p(word, 7, (shmem_my_pe() + 1) % shmem_n_pes());
    shmem_barrier_all();
    const int status = *word == 7 ? 0 : 1;
    shmem_finalize();
    return status;
}

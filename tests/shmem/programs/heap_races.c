// Prints how many updates were lost that a peer made right after shmem_calloc, or right before
// shmem_realloc. With an argument, it adds the barriers that make stock Open MPI right too.
#include <shmem.h>

#include <stdio.h>
#include <unistd.h>

int main(int count, char** arguments) {
    (void)arguments;
    int level = 0;
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &level);
    const int peer = 1 - shmem_my_pe();
    const size_t words = 1 << 16; // so that clearing them takes a while
    int lost = 0;
    for (int round = 0; round < 20; ++round) {
        long* block = shmem_calloc(words, sizeof(long));
        if (count > 1) {
            shmem_barrier_all();
        }
        shmem_long_p(&block[words - 1], 7, peer);
        void* neighbour = shmem_malloc(4096); // so that the block has to move
        if (round % 2 == peer) {
            usleep(2000);
        }
        shmem_long_p(&block[0], 9, peer);
        if (count > 1) {
            shmem_barrier_all();
        }
        block = shmem_realloc(block, 2 * words * sizeof(long));
        lost += (block[0] != 9) + (block[words - 1] != 7) + (block[1] != 0);
        block[1] = 1;
        shmem_free(neighbour);
        shmem_free(block);
    }
    printf("%d\n", lost);
    shmem_finalize();
}

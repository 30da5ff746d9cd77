// ring SECONDS: an iterative OpenSHMEM program.
#include "tests/variance/programs/work.hpp"

#include <shmem.h>

#include <cstdio>
#include <cstdlib>

int main(int, char** words) {
    shmem_init();
    auto* received = static_cast<double*>(shmem_calloc(2, sizeof(double)));
    double* stop = received + 1;
    const double end = seconds_now() + std::strtod(words[1], nullptr);
    for (bool stopped = false; !stopped;) {
        shmem_double_p(received, work(400'000), (shmem_my_pe() + 1) % shmem_n_pes());
        const bool decides = shmem_my_pe() == 0 && seconds_now() >= end;
        for (int peer = 0; decides && peer < shmem_n_pes(); ++peer) {
            shmem_double_p(stop, 1, peer);
        }
        shmem_barrier_all();
        stopped = *stop != 0;
        shmem_barrier_all();
    }
    if (shmem_my_pe() == 0) {
        std::printf("result %.17g\n", *received);
        std::fflush(stdout);
    }
    shmem_finalize();
}

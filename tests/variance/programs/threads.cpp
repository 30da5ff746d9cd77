// threads SECONDS openmp|pthreads|mutex|rwlock|spin: two threads that work in step, or take turns
// at a lock, without MPI, until they have
// used that much CPU time.
#include "tests/variance/programs/work.hpp"

#include <pthread.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>
#include <thread>

extern "C" int omp_get_thread_num();

namespace {

constexpr long steps = 300'000;
std::array<double, 2> results;

double cpu_seconds() {
    return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

[[gnu::noinline]] void with_openmp(double end) {
    while (cpu_seconds() < end) {
#pragma omp parallel num_threads(2)
        {
            const int thread = omp_get_thread_num();
            const double half = work(steps, 0.3 + 0.1 * thread);
#pragma omp barrier
            results.at(thread) = work(steps, half);
        }
#pragma omp parallel for schedule(dynamic) num_threads(2)
        for (int piece = 0; piece < 2; ++piece) {
            results.at(piece) = work(steps, results.at(piece));
        }
    }
}

void with_pthreads(double end) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, 2);
    bool stop = false;
    const auto run = [&](int thread) {
        for (bool stopped = false; !stopped;) {
            results.at(thread) = work(steps, 0.3 + 0.1 * thread);
            if (thread == 0) {
                stop = cpu_seconds() >= end;
            }
            pthread_barrier_wait(&barrier);
            stopped = stop;
            pthread_barrier_wait(&barrier);
        }
    };
    const std::jthread other(run, 1);
    run(0);
}

// Most of each thread's work needs the lock, and nothing else synchronises the two.
template <auto lock, auto unlock>
void with_lock(double end, auto& shared) {
    const auto run = [&](int thread) {
        while (cpu_seconds() < end) {
            lock(&shared);
            const double half = work(steps, 0.3 + 0.1 * thread);
            unlock(&shared);
            results.at(thread) = work(steps / 4, half);
        }
    };
    const std::jthread other(run, 1);
    run(0);
}

void run_in(std::string_view mode, double end) {
    if (mode == "mutex") {
        pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
        with_lock<pthread_mutex_lock, pthread_mutex_unlock>(end, mutex);
    } else if (mode == "rwlock") {
        pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
        with_lock<pthread_rwlock_wrlock, pthread_rwlock_unlock>(end, rwlock);
    } else if (mode == "spin") {
        pthread_spinlock_t spin{};
        pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
        with_lock<pthread_spin_lock, pthread_spin_unlock>(end, spin);
    } else {
        (mode == "openmp" ? with_openmp : with_pthreads)(end);
    }
}

} // namespace

int main(int, char** words) {
    const double end = cpu_seconds() + std::strtod(words[1], nullptr);
    run_in(words[2], end);
    std::printf("result %.17g %.17g\n", results[0], results[1]);
}

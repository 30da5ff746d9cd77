// Patterns that Fathom should not slow down, with all PEs at work: shmem-patterns THREADS SECONDS
// Prints each one's rounds a second; with 0 seconds, the milliseconds that starting up takes.
#include <shmem.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::size_t large = 1 << 17; // words
constexpr std::size_t small = 64;

struct Pattern {
    const char* name;
    bool in_threads;
    std::function<void(std::size_t thread)> round;
};

double seconds_for(auto work) {
    const auto began = Clock::now();
    work();
    return Seconds(Clock::now() - began).count();
}

void run_rounds(const Pattern& pattern, int threads, long rounds) {
    const auto work = [&](std::size_t thread) {
        for (long round = 0; round < rounds; ++round) {
            pattern.round(thread);
        }
    };
    {
        std::vector<std::jthread> others;
        for (int thread = 1; thread < threads && pattern.in_threads; ++thread) {
            others.emplace_back(work, thread);
        }
        work(0);
    }
    shmem_barrier_all();
}

// After a warm-up, doubles the rounds until they take long enough by PE 0's clock.
double rate_of(const Pattern& pattern, int threads, double least_seconds, double* shared_time) {
    run_rounds(pattern, threads, 8);
    for (long rounds = 8;; rounds *= 2) {
        *shared_time = seconds_for([&] { run_rounds(pattern, threads, rounds); });
        shmem_barrier_all();
        const double seconds = shmem_double_g(shared_time, 0);
        shmem_barrier_all();
        if (seconds > least_seconds) {
            return static_cast<double>(rounds) / seconds;
        }
    }
}

long* words(std::size_t count, long value = 0) {
    auto* start = static_cast<long*>(shmem_malloc(count * sizeof(long)));
    std::fill_n(start, count, value);
    return start;
}

} // namespace

int main(int count, char** arguments) {
    const int threads = count > 2 ? static_cast<int>(std::strtol(arguments[1], nullptr, 10)) : 1;
    const double least_seconds = count > 2 ? std::strtod(arguments[2], nullptr) : 0.05;
    int level = 0;
    const double start_up = seconds_for([&] {
        shmem_init_thread(threads > 1 ? SHMEM_THREAD_MULTIPLE : SHMEM_THREAD_SINGLE, &level);
        shmem_barrier_all();
    });
    if (least_seconds == 0) {
        shmem_ctx_t context = nullptr;
        const double creation = seconds_for([&] { shmem_ctx_create(SHMEM_CTX_PRIVATE, &context); });
        shmem_ctx_destroy(context);
        if (shmem_my_pe() == 0) {
            std::printf("start: %.6g\ncreate: %.6g\n", start_up * 1e3, creation * 1e3);
        }
        shmem_finalize();
        return EXIT_SUCCESS;
    }
    const int me = shmem_my_pe();
    const int pes = shmem_n_pes();
    const int next = (me + 1) % pes;
    auto* shared_time = static_cast<double*>(shmem_malloc(sizeof(double)));
    long* remote = words(large * threads);
    long* source = words(small);
    long* work = words(SHMEM_REDUCE_MIN_WRKDATA_SIZE + small);
    long* sync = words(SHMEM_SYNC_SIZE, SHMEM_SYNC_VALUE);
    long* lock = words(1);
    std::vector<long> local(large * threads, 1);
    shmem_barrier_all();

    const Pattern patterns[] = {
        {"large-put", true,
         [&](std::size_t thread) {
             shmem_long_put(remote + thread * large, &local[thread * large], large, next);
             shmem_quiet();
         }},
        {"large-get", true,
         [&](std::size_t thread) {
             shmem_long_get(&local[thread * large], remote + thread * large, large, next);
         }},
        {"small-puts", true,
         [&](std::size_t thread) {
             for (std::size_t word = 0; word < small; ++word) {
                 shmem_long_put_nbi(remote + thread * large + word, &local[word], 1, next);
             }
             shmem_quiet();
         }},
        {"fenced-puts", true,
         [&](std::size_t thread) {
             shmem_long_p(remote + thread * large, 1, next);
             shmem_fence();
         }},
        {"fetch-add", true,
         [&](std::size_t thread) { shmem_long_atomic_fetch_inc(remote + thread * large, next); }},
        {"barrier", false, [](std::size_t) { shmem_barrier_all(); }},
        {"sum", false,
         [&](std::size_t) {
             shmem_long_sum_to_all(remote, source, small, 0, 0, pes, work, sync);
             shmem_barrier_all();
         }},
        {"lock", false,
         [&](std::size_t) {
             shmem_set_lock(lock);
             shmem_long_p(remote, me, 0);
             shmem_quiet();
             shmem_clear_lock(lock);
         }},
    };
    for (const Pattern& pattern : patterns) {
        const double rate = rate_of(pattern, threads, least_seconds, shared_time);
        if (me == 0) {
            std::printf("%s: %.6g\n", pattern.name, rate);
        }
    }
    shmem_finalize();
    return EXIT_SUCCESS;
}

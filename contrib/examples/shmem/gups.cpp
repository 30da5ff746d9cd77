// Random Access: every PE's threads XOR random values into random words of a table that is spread
// over all PEs. Usage: shmem-gups [THREADS [LOG2_WORDS_PER_PE [LOG2_UPDATES_PER_THREAD]]]
#include <shmem.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <vector>

namespace {

struct Table {
    std::uint64_t* words;
    int log_words; // on each PE
    std::uint64_t pes;
};

// Marsaglia's xorshift.
std::uint64_t next(std::uint64_t& state) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

void for_each_update(Table table, std::uint64_t stream, std::uint64_t updates, auto apply) {
    std::uint64_t state = (stream + 1) * 0x9e3779b97f4a7c15;
    const std::uint64_t mask = (std::uint64_t{1} << table.log_words) - 1;
    for (std::uint64_t done = 0; done < updates; ++done) {
        const std::uint64_t value = next(state);
        const auto pe = static_cast<int>((value >> 32) * table.pes >> 32);
        apply(&table.words[value & mask], value, pe);
    }
}

void update(Table table, std::uint64_t stream, std::uint64_t updates) {
    for_each_update(table, stream, updates, shmem_uint64_atomic_xor);
}

// Collective. Returns the seconds that all PEs took.
double update_in_threads(Table table, int threads, std::uint64_t updates) {
    shmem_barrier_all();
    const auto began = std::chrono::steady_clock::now();
    {
        const int first_stream = shmem_my_pe() * threads;
        std::vector<std::jthread> others;
        for (int index = 1; index < threads; ++index) {
            others.emplace_back(update, table, first_stream + index, updates);
        }
        update(table, first_stream, updates);
    }
    shmem_barrier_all();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

// Replays every PE's streams on this PE's words, with no communication, which undoes the updates.
bool undoes_to_start(Table table, int threads, std::uint64_t updates) {
    const std::uint64_t words = std::uint64_t{1} << table.log_words;
    const int my_pe = shmem_my_pe();
    for (std::uint64_t stream = 0; stream < table.pes * threads; ++stream) {
        for_each_update(table, stream, updates,
                        [&](std::uint64_t* word, std::uint64_t value, int pe) {
                            *word ^= pe == my_pe ? value : 0;
                        });
    }
    std::uint64_t expected = 0;
    return std::all_of(table.words, table.words + words,
                       [&](std::uint64_t word) { return word == expected++; });
}

int argument(int count, char** arguments, int index, int fallback, int most) {
    return index < count ? std::clamp<long>(std::strtol(arguments[index], nullptr, 10), 1, most)
                         : fallback;
}

int wrong_pes = 0;

} // namespace

int main(int count, char** arguments) {
    const int threads = argument(count, arguments, 1, 1, 256);
    const int log_words = argument(count, arguments, 2, 20, 32);
    const std::uint64_t updates = std::uint64_t{1} << argument(count, arguments, 3, 22, 40);
    int level = 0;
    shmem_init_thread(threads > 1 ? SHMEM_THREAD_MULTIPLE : SHMEM_THREAD_SINGLE, &level);

    const std::size_t words = std::size_t{1} << log_words;
    const Table table{static_cast<std::uint64_t*>(shmem_malloc(words * sizeof(std::uint64_t))),
                      log_words, static_cast<std::uint64_t>(shmem_n_pes())};
    if (table.words == nullptr) {
        std::fputs("shmem-gups: the table does not fit into the symmetric heap\n", stderr);
        shmem_finalize();
        return EXIT_FAILURE;
    }
    std::iota(table.words, table.words + words, std::uint64_t{0});

    const double seconds = update_in_threads(table, threads, updates);
    if (!undoes_to_start(table, threads, updates)) {
        shmem_int_atomic_inc(&wrong_pes, 0);
    }
    shmem_barrier_all();
    if (shmem_my_pe() == 0) {
        std::printf("gups: %.4g million updates a second, results %s\n",
                    static_cast<double>(updates * threads * table.pes) / seconds / 1e6,
                    wrong_pes == 0 ? "correct" : "WRONG");
    }
    shmem_finalize();
    return wrong_pes == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

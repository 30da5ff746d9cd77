// Blocks that threads send without waiting, too large for a socket to take at once.
#pragma once

#include "tests/shmem/programs/scenarios.hpp"

#include <shmem.h>

#include <algorithm>
#include <array>
#include <latch>
#include <thread>
#include <vector>

namespace stress {

// One more than the tests' pool has contexts, so that two of them share.
inline constexpr int thread_count = 3;

// Runs work(index) in threads that are all alive at once.
void in_threads(auto work) {
    std::latch all_done(thread_count);
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int index = 0; index < thread_count; ++index) {
        threads.emplace_back([&, index] {
            work(index);
            all_done.arrive_and_wait();
        });
    }
}

// Zeroed words of the symmetric heap. Creating and destroying them is collective.
class Symmetric {
public:
    explicit Symmetric(std::size_t count)
        : words_(static_cast<long*>(shmem_malloc(count * sizeof(long))), count) {
        std::ranges::fill(words_, 0);
        shmem_barrier_all();
    }
    Symmetric(const Symmetric&) = delete;
    Symmetric& operator=(const Symmetric&) = delete;
    ~Symmetric() { shmem_free(words_.data()); }

    [[nodiscard]] long* at(std::size_t index = 0) const { return &words_[index]; }

private:
    std::span<long> words_;
};

class Parcels {
public:
    static constexpr std::size_t words_each = 1 << 18;
    static constexpr std::size_t words = words_each * thread_count;

    explicit Parcels(long* inbox) : inbox_(inbox) {}

    // Leaves all of it under way, in pieces of seeded sizes and by several forms of the call.
    void send(int index, long stamp, int pe, shmem_ctx_t context = SHMEM_CTX_DEFAULT) {
        std::minstd_rand random(stamp + index);
        const std::size_t end = (index + 1) * words_each;
        std::fill_n(&outbox_[end - words_each], words_each, stamp);
        for (std::size_t start = end - words_each, size = 0; start < end; start += size) {
            size = std::min<std::size_t>(end - start, 1 + random() % (words_each / 4));
            if (context != SHMEM_CTX_DEFAULT || random() % 3 == 0) {
                shmem_ctx_long_put_nbi(context, inbox_ + start, &outbox_[start], size, pe);
            } else if (random() % 2 == 0) {
                shmem_put64_nbi(inbox_ + start, &outbox_[start], size, pe);
            } else {
                shmem_putmem_nbi(inbox_ + start, &outbox_[start], size * sizeof(long), pe);
            }
        }
    }

    void send_from_threads(long stamp, int pe) {
        in_threads([&](int index) { send(index, stamp, pe); });
    }

    [[nodiscard]] long missing(long stamp) const {
        return std::count_if(inbox_, inbox_ + words, [&](long word) { return word != stamp; });
    }

    [[nodiscard]] long* last_word_of(int index) const {
        return inbox_ + (index + 1) * words_each - 1;
    }

private:
    long* inbox_;
    // Never freed, so that a transfer left behind shows as a wrong result and not as a crash.
    static inline std::array<long, words> outbox_;
};

} // namespace stress

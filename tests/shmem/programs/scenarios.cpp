// The stress test's scenarios. Each is collective, and counts what it finds wrong.
#include "tests/shmem/programs/parcels.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <functional>

namespace stress {
namespace {

std::array<long, Parcels::words> static_inbox;
long static_word;

long new_stamp(Run& run) {
    return static_cast<long>(run.random() >> 2) + 1;
}

// The same on every PE.
bool all_are_near(const Run& run, const long* word) {
    // Nodes take the PEs in blocks.
    return shmem_ptr(word, 0) != nullptr && shmem_ptr(word, run.pes - 1) != nullptr;
}

// Tells the next PE, and waits to be told by the previous one.
void pass_flag(Run& run, long* flag, long stamp) {
    shmem_long_p(flag, stamp, run.next());
    shmem_long_wait_until(flag, SHMEM_CMP_EQ, stamp);
}

// Whatever completes the default context's puts completes those of every thread.
void completion(Run& run) {
    const Symmetric inbox(Parcels::words);
    const Symmetric flag(1);
    const Symmetric sync(SHMEM_BARRIER_SYNC_SIZE);
    std::fill_n(sync.at(), SHMEM_BARRIER_SYNC_SIZE, SHMEM_SYNC_VALUE);
    Parcels parcels(inbox.at());
    long stamp = 0;
    void* block = shmem_malloc(8);
    std::vector<std::function<void()>> ways{
        shmem_barrier_all,
        [&] { shmem_barrier(0, 0, run.pes, sync.at()); },
        [&] { block = shmem_realloc(block, 4096); },
        [&] { shmem_free(shmem_align(64, 8)); },
        [&] {
            shmem_quiet();
            pass_flag(run, flag.at(), stamp);
        },
        [&] {
            std::jthread(shmem_ctx_quiet, SHMEM_CTX_DEFAULT).join();
            pass_flag(run, flag.at(), stamp);
        }};
    std::ranges::shuffle(ways, run.random);
    for (const auto& complete : ways) {
        stamp = new_stamp(run);
        parcels.send_from_threads(stamp, run.next());
        complete();
        run.wrong += parcels.missing(stamp);
        shmem_barrier_all();
    }
    shmem_free(block);
}

// Fences on the default context, as in a collective, must not wait for a peer's idle threads.
void collectives(Run& run) {
    constexpr std::size_t block = 1 << 15; // enough to be under way at the fence
    const Symmetric counter(1);
    const Symmetric blocks(run.pes * block);
    const Symmetric sync(SHMEM_SYNC_SIZE);
    std::fill_n(sync.at(), SHMEM_SYNC_SIZE, SHMEM_SYNC_VALUE);
    for (long round = 1; round <= 10; ++round) {
        shmem_barrier_all();
        in_threads([&](int) { shmem_long_atomic_fetch_inc(counter.at(), run.next()); });
        // Each PE has answered the other's threads, and does not look at its lanes again.
        shmem_long_wait_until(counter.at(), SHMEM_CMP_GE, round * thread_count);
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        shmem_long_put_nbi(&static_inbox[Parcels::words_each], static_inbox.data(), block,
                           run.next());
        shmem_fence();
        const auto gather = round % 2 == 0 ? shmem_alltoall64 : shmem_fcollect64;
        gather(blocks.at(), static_inbox.data(), block, 0, 0, run.pes, sync.at());
        run.wrong += *counter.at() == round * thread_count ? 0 : 1;
    }
}

// A quiet also completes the gets of threads that have ended since.
void gets(Run& run) {
    const Symmetric source(Parcels::words);
    std::vector<long> copy(Parcels::words);
    const long stamp = new_stamp(run);
    std::fill_n(source.at(), Parcels::words, stamp);
    shmem_barrier_all();
    in_threads([&](int index) {
        const std::size_t start = index * Parcels::words_each;
        shmem_long_get_nbi(&copy[start], source.at(start), Parcels::words_each, run.next());
    });
    shmem_quiet();
    run.wrong += Parcels(copy.data()).missing(stamp);
}

// No flag overtakes a fence, whichever threads send and whichever way each of the two travels.
void ordering(Run& run) {
    const Symmetric heap_inbox(Parcels::words);
    const Symmetric heap_flag(1);
    for (long* inbox : {heap_inbox.at(), static_inbox.data()}) {
        Parcels parcels(inbox);
        for (long* flag : {heap_flag.at(), &static_word}) {
            const long stamp = new_stamp(run);
            parcels.send_from_threads(stamp, run.next());
            if (run.random() % 2 == 0) {
                shmem_fence();
            } else {
                std::jthread(shmem_ctx_fence, SHMEM_CTX_DEFAULT).join();
            }
            pass_flag(run, flag, stamp);
            run.wrong += parcels.missing(stamp);
            shmem_barrier_all();
        }
    }
}

// Each thread streams fenced messages to its twin, which never sees a count ahead of its data.
void streams(Run& run) {
    constexpr long messages = 600;
    constexpr long stride = messages + 1;
    const Symmetric counts(thread_count);
    std::ranges::fill(static_inbox, 0);
    shmem_barrier_all();
    in_threads([&](int index) {
        long* inbox = &static_inbox[index * stride];
        for (long message = 1; message <= messages; ++message) {
            shmem_long_p(inbox + message, message, run.next());
            shmem_fence();
            shmem_long_p(counts.at(index), message, run.next());
            const long seen = std::atomic_ref(*counts.at(index)).load();
            std::atomic_ref(run.wrong) += std::atomic_ref(inbox[seen]) == seen ? 0 : 1;
        }
    });
}

// A quiet completes what other threads have sent so far, while they go on sending.
void overlaps(Run& run) {
    const Symmetric counts(thread_count);
    const Symmetric inbox(Parcels::words);
    // Never freed, as a parcel's outbox. Enough to earn a lane's favour in shared memory, or to
    // fill a socket.
    const bool is_near = all_are_near(run, counts.at());
    static const std::vector<long> message(is_near ? 8 : Parcels::words_each / 16, 1);
    const long messages = static_cast<long>(Parcels::words_each / message.size());
    const auto end_of = [&](int index, long count) {
        return inbox.at((index * messages + count) * message.size());
    };
    std::array<std::atomic<long>, thread_count> sent{};
    std::array<std::atomic<long>, thread_count> told{};
    const std::jthread senders([&] {
        in_threads([&](int index) {
            for (long count = 0; count < messages; sent[index] = ++count) {
                while (count - told[index] >= messages / 4) {
                    std::this_thread::yield();
                }
                shmem_long_put_nbi(end_of(index, count), message.data(), message.size(),
                                   run.next());
            }
        });
    });
    for (int index = 0, done = 0; done < thread_count; index = (index + 1) % thread_count) {
        if (const long count = sent[index]; count > told[index]) {
            shmem_quiet();
            shmem_long_p(counts.at(index), count, run.next());
            told[index] = count;
        }
        const long seen = shmem_long_g(counts.at(index), run.me);
        run.wrong += seen == 0 || std::atomic_ref(end_of(index, seen)[-1]) == 1 ? 0 : 1;
        done = seen == messages && told[index] == messages ? done + 1 : 0;
    }
}

// No signal comes before its data, while the threads of both PEs send at once.
void signals(Run& run) {
    using PutWithSignal = void(void*, const void*, std::size_t, void*, std::uint64_t, int, int);
    constexpr int signal_add = 2;
    const Symmetric inbox(Parcels::words);
    const Symmetric arrivals(1);
    long expected = 0;
    for (const char* name : {"shmem_put64_signal", "shmem_put64_signal_nbi"}) {
        auto* put = reinterpret_cast<PutWithSignal*>(::dlsym(RTLD_DEFAULT, name));
        if (put == nullptr) {
            run.was_possible = false; // Open MPI 4
            return;
        }
        const long stamp = new_stamp(run);
        const std::vector<long> outbox(Parcels::words_each, stamp);
        in_threads([&](int index) {
            put(inbox.at(index * outbox.size()), outbox.data(), outbox.size(), arrivals.at(), 1,
                signal_add, run.next());
        });
        shmem_long_wait_until(arrivals.at(), SHMEM_CMP_EQ, expected += thread_count);
        run.wrong += Parcels(inbox.at()).missing(stamp);
        shmem_barrier_all();
    }
}

// A thread that waits moves along what other threads send meanwhile and never wait for.
void progress(Run& run) {
    const Symmetric inbox(Parcels::words);
    const Symmetric answer(1);
    Parcels parcels(inbox.at());
    const long stamp = new_stamp(run);
    if (run.me == 0) {
        const std::jthread sender([&] { parcels.send_from_threads(stamp, 1); });
        shmem_long_wait_until(answer.at(), SHMEM_CMP_EQ, stamp);
    } else if (run.me == 1) {
        // Lets the queues fill, so that the senders leave most of it behind.
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        for (int index = 0; index < thread_count; ++index) {
            shmem_long_wait_until(parcels.last_word_of(index), SHMEM_CMP_EQ, stamp);
        }
        shmem_long_p(answer.at(), stamp, 0);
    }
    shmem_barrier_all();
}

// A PE that only polls memory still answers what needs its help.
void polling(Run& run) {
    const Symmetric done(1);
    if (run.me == 0) {
        shmem_long_atomic_set(&static_word, 5, 1);
        shmem_quiet();
        run.wrong += shmem_long_g(&static_word, 1) == 5 ? 0 : 1;
        shmem_long_atomic_set(done.at(), 1, 0);
        while (shmem_long_test(&static_word, SHMEM_CMP_EQ, 6) == 0) {
        }
    } else if (run.me == 1) {
        while (shmem_long_atomic_fetch(done.at(), 0) == 0) {
        }
        shmem_long_atomic_set(&static_word, 6, 0);
    }
}

// Whoever takes a lock finds all that the last holder's threads sent while it was held.
void locks(Run& run) {
    constexpr int turns = 3;
    const Symmetric inbox(Parcels::words);
    const Symmetric lock(1);
    const Symmetric turn(1);
    Parcels parcels(inbox.at());
    for (int round = 0; round < turns; ++round) {
        shmem_set_lock(lock.at());
        const long last = shmem_long_g(turn.at(), 0);
        for (int index = 0; index < thread_count; ++index) {
            run.wrong += shmem_long_g(parcels.last_word_of(index), 0) == last ? 0 : 1;
        }
        shmem_long_p(turn.at(), last + 1, 0);
        parcels.send_from_threads(last + 1, 0);
        shmem_clear_lock(lock.at());
    }
    shmem_barrier_all();
    run.wrong += shmem_long_g(turn.at(), 0) == turns * run.pes ? 0 : 1;
}

void add_somehow(long* counter, long amount, int pe, unsigned way) {
    if (way == 0) {
        shmem_long_atomic_fetch_add(counter, amount, pe);
    } else if (way == 1) {
        for (long guess = -1, seen = 0; seen != guess;) {
            guess = seen;
            seen = shmem_long_atomic_compare_swap(counter, guess, guess + amount, pe);
        }
    } else {
        shmem_long_atomic_add(counter, amount, pe);
    }
}

// No update is lost when all threads of all PEs add to the same words.
void sums(Run& run) {
    const Symmetric heap_word(1);
    const Symmetric total(1);
    static_word = 0;
    shmem_barrier_all();
    const auto seed = run.random() + run.me * thread_count;
    // Where an update needs no answer from a peer, there is time for many more.
    const int updates = all_are_near(run, heap_word.at()) ? 200000 : 200;
    in_threads([&](int index) {
        std::minstd_rand random(seed + index);
        long added = 0;
        for (int update = 0; update < updates; ++update) {
            const long amount = 1 + static_cast<long>(random() % 1000);
            long* counter = random() % updates < 100 ? &static_word : heap_word.at();
            add_somehow(counter, amount, static_cast<int>(random() % run.pes), random() % 8);
            added += amount;
        }
        shmem_long_atomic_add(total.at(), added, 0);
    });
    shmem_barrier_all();
    shmem_long_atomic_add(total.at(), -static_word - *heap_word.at(), 0);
    shmem_barrier_all();
    run.wrong += *total.at() == 0 ? 0 : 1;
}

// A program's own contexts, more than the pool has, complete when they are quieted or destroyed.
void contexts(Run& run) {
    const Symmetric flag(1);
    Parcels parcels(static_inbox.data());
    for (const long options : {0, SHMEM_CTX_PRIVATE, SHMEM_CTX_SERIALIZED}) {
        const long stamp = new_stamp(run);
        in_threads([&](int index) {
            shmem_ctx_t context = nullptr;
            if (shmem_ctx_create(options, &context) != 0) {
                shmem_global_exit(EXIT_FAILURE);
            }
            parcels.send(index, stamp, run.next(), context);
            if (stamp % 2 == 0) {
                shmem_ctx_quiet(context);
            }
            shmem_ctx_destroy(context);
        });
        pass_flag(run, flag.at(), stamp);
        run.wrong += parcels.missing(stamp);
        shmem_barrier_all();
    }
}

// From before shmem_init, as a library's handler would be.
bool is_child = ::pthread_atfork(nullptr, nullptr, [] { is_child = true; }) != 0;

bool is_resident(void* page) {
    unsigned char state = 0;
    return ::mincore(page, 1, &state) != 0 || (state & 1) != 0;
}

// A forked child has static data of its own, as it was at the fork, and unused pages stay free.
void forks(Run& run) {
    constexpr std::size_t huge_page = 2 << 20;
    static std::array<char, 8 * huge_page> unused;
    char* middle = &unused[unused.size() / 2];
    char* page = middle - reinterpret_cast<std::uintptr_t>(middle) % huge_page;
    const bool was_resident = is_resident(page); // with RDMA, all of it is
    static_word = 1;
    const pid_t child = ::fork();
    if (child == 0) {
        const long inherited = std::atomic_ref(static_word).exchange(3);
        ::_exit(inherited == 1 && is_child ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    static_word = 2;
    int status = -1;
    ::waitpid(child, &status, 0);
    shmem_barrier_all();
    run.wrong += status == 0 && shmem_long_g(&static_word, run.next()) == 2 ? 0 : 1;
    run.wrong += is_child || is_resident(page) != was_resident ? 1 : 0;
}

constexpr Scenario all[] = {{"completion", completion},
                            {"collectives", collectives},
                            {"gets", gets},
                            {"ordering", ordering},
                            {"overlaps", overlaps},
                            {"progress", progress},
                            {"polling", polling},
                            {"locks", locks},
                            {"sums", sums},
                            {"contexts", contexts},
                            {"forks", forks},
                            {"signals", signals},
                            {"streams", streams}};

} // namespace

std::span<const Scenario> scenarios() {
    return all;
}

} // namespace stress

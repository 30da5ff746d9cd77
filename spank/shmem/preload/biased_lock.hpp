// A spin lock that one favoured thread passes with plain stores. A locked instruction would add
// half again to a put in shared memory.
#pragma once

#include <atomic>

namespace fathom::shmem {

class BiasedLock;

// A thread's sign of which lock it has passed as the favourite. It must outlive the thread.
using Presence = std::atomic<const BiasedLock*>;

// Others take the favour away with a system call, so it must be granted only now and then.
class BiasedLock {
public:
    // Quick only while the process has one thread. Without it, no thread is ever favoured.
    static void enable_favours();

    // `mine` is the caller's, or null.
    bool try_lock(const Presence* mine);
    void lock(const Presence* mine);
    void unlock() { locked_.store(false, std::memory_order_release); }

    // The caller holds the lock.
    void favour(const Presence& mine);

    // The favourite's way in, which Passage undoes.
    bool try_pass(Presence& mine) const {
        mine.store(this, std::memory_order_relaxed);
        // The processor may still swap these two; see try_lock.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (favourite_.load(std::memory_order_acquire) == &mine) [[likely]] {
            return true;
        }
        mine.store(nullptr, std::memory_order_release);
        return false;
    }

    struct Passage {
        Presence& mine;
        ~Passage() { mine.store(nullptr, std::memory_order_release); }
    };

private:
    std::atomic<bool> locked_ = false;
    std::atomic<const Presence*> favourite_ = nullptr;
    const Presence* maybe_inside_ = nullptr; // the last favourite, until it was seen outside
};

} // namespace fathom::shmem

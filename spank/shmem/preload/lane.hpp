// A lane: one of the library's contexts, its lock, and what is still under way on it.
#pragma once

#include "spank/shmem/preload/biased_lock.hpp"
#include "spank/shmem/preload/next.hpp"
#include "spank/shmem/preload/pe_set.hpp"

#include <atomic>
#include <cstdint>

namespace fathom::shmem {

// A set of PEs that may hold too many, never too few. See peer_bit().
using Peers = std::uint64_t;

// Which operations have to hold a lane's lock.
enum class Locking : std::uint8_t {
    never,      // one thread at a time uses it, by the program's own promise
    unfinished, // the library has a lock of its own, so ours only guards the sets of peers
    always,
};

// How far an operation has come when its call returns.
enum class Completion { done, sent, queued };

// How many lanes have operations from before a fence still under way.
alignas(128) inline constinit std::atomic<int> fenced_lanes = 0;

// Two cache lines, since processors fetch them in pairs.
class alignas(128) Lane {
public:
    Context context = nullptr;
    bool is_default = false; // the library's own default context
    std::atomic<Locking> locking = Locking::never;
    // Whether it carries the default context's operations, or those of a context of the program.
    std::atomic<bool> serves_default = false;
    std::uint32_t users = 0; // guarded by the pool
    bool ever_used = false;  // likewise
    BiasedLock mutex;
    PeSet queued_for; // guarded by the lock

    [[nodiscard]] Peers unfinished() const { return unfinished_.load(std::memory_order_acquire); }
    [[nodiscard]] Peers fenced() const { return fenced_.load(std::memory_order_acquire); }

    [[nodiscard]] bool needs_lock(Completion completion) const {
        const Locking rule = locking.load(std::memory_order_relaxed);
        return rule == Locking::always ||
               (rule == Locking::unfinished && completion != Completion::done);
    }

    bool try_lock();
    void lock(); // and does the quiet that another thread has asked for

    void unlock() { mutex.unlock(); }

    // Has a thread that is busy on the lane quiet it, and tells whether one did. That spares moving
    // the context to this CPU's cache and back, and a lock that is seldom free.
    bool ask_for_quiet();
    [[nodiscard]] bool is_asked_for_quiet() const {
        return quiet_wanted_.load(std::memory_order_relaxed);
    }

    // Whether a fence orders the lane's own operations. The library's fence may wait for a peer
    // while it progresses that one context, so two PEs that did so on pooled ones would deadlock.
    [[nodiscard]] bool orders_itself() const { return is_default || !serves_default; }

    // The caller of these three holds the lock, if the lane needs one.
    void expect(Completion completion, int pe, Peers peer) {
        if (completion != Completion::done) {
            unfinished_.store(unfinished() | peer, std::memory_order_relaxed);
        }
        if (completion == Completion::queued) {
            queued_for.insert(pe);
        }
    }
    void quiet();
    void fence();

private:
    std::atomic<bool> quiet_wanted_ = false;
    std::atomic<Peers> unfinished_ = 0;
    std::atomic<Peers> fenced_ = 0;
    // Apart, since those who asked spin on it.
    alignas(128) std::atomic<std::uint64_t> quiets_ = 0;
};

// Holds a lane's lock for a scope, if such an operation needs it.
class LaneGuard {
public:
    explicit LaneGuard(Lane& lane, Completion completion = Completion::sent)
        : held_(lane.needs_lock(completion) ? &lane : nullptr) {
        if (held_ != nullptr) {
            held_->lock();
        }
    }
    LaneGuard(const LaneGuard&) = delete;
    LaneGuard& operator=(const LaneGuard&) = delete;
    ~LaneGuard() {
        if (held_ != nullptr) {
            held_->unlock();
        }
    }

private:
    Lane* held_;
};

} // namespace fathom::shmem

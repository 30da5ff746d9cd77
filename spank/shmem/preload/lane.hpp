// A lane: one of the library's contexts, its lock, and what is still under way on it.
#pragma once

#include "spank/shmem/preload/next.hpp"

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

// When an operation is complete.
enum class Completion { on_return, at_quiet };

// How many lanes have operations from before a fence still under way.
alignas(128) inline constinit std::atomic<int> fenced_lanes = 0;

// Two cache lines, since processors fetch them in pairs.
class alignas(128) Lane {
public:
    Context context = nullptr;
    std::atomic<Locking> locking = Locking::never;
    // Whether it carries the default context's operations, or those of a context of the program.
    std::atomic<bool> serves_default = false;
    std::uint32_t users = 0; // guarded by the pool
    bool ever_used = false;  // likewise

    [[nodiscard]] Peers unfinished() const { return unfinished_.load(std::memory_order_acquire); }
    [[nodiscard]] Peers fenced() const { return fenced_.load(std::memory_order_acquire); }

    [[nodiscard]] bool needs_lock(Completion completion) const {
        const Locking rule = locking.load(std::memory_order_relaxed);
        return rule == Locking::always ||
               (rule == Locking::unfinished && completion == Completion::at_quiet);
    }

    bool try_lock() { return !locked_.exchange(true, std::memory_order_acquire); }
    void lock() {
        if (!try_lock()) [[unlikely]] {
            wait_for_lock();
        }
    }
    void unlock() { locked_.store(false, std::memory_order_release); }

    // The caller of these three holds the lock, if the lane needs one.
    void add_unfinished(Peers peers) {
        unfinished_.store(unfinished() | peers, std::memory_order_relaxed);
    }
    void quiet();
    void fence();

private:
    void wait_for_lock();

    std::atomic<bool> locked_ = false;
    std::atomic<Peers> unfinished_ = 0;
    std::atomic<Peers> fenced_ = 0;
};

// Holds a lane's lock for a scope, if such an operation needs it.
class LaneGuard {
public:
    explicit LaneGuard(Lane& lane, Completion completion = Completion::at_quiet)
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

// Samples a loop of quick calls, in which reading the clock twice a call would cost too much. After
// a window of timed calls, some batches pass with one reading each, and are taken to resemble it.
#pragma once

#include "spank/variance/probe/transition.hpp"

#include <algorithm>
#include <atomic>

namespace fathom::variance {

// A set of call sites that may take some others for its own.
struct SiteSet {
    std::uint64_t bits;

    static unsigned place_of(const void* site) {
        return reinterpret_cast<std::uintptr_t>(site) % 64;
    }
    void add(const void* site) { bits |= std::uint64_t{1} << place_of(site); }
    [[nodiscard]] bool has(const void* site) const { return (bits >> place_of(site) & 1) != 0; }
};

class TightLoop {
public:
    // A call and the computation before it are quick below this many microseconds.
    static constexpr Ticks quick = 10;

    [[nodiscard]] bool is_passing() const { return batches_left_ != 0; }

    // The calls from one reading to the next. This many slow ones can go unnoticed.
    [[nodiscard]] std::uint32_t batch() const { return batch_; }

    // Only calls from the window's sites pass, since another one is likely to begin a new phase.
    [[nodiscard]] SiteSet sites() const { return sites_; }

    // Takes a timed call that was quick. Once there are enough in a row, the next ones pass.
    void add_quick(Transition& transition, Ticks computation, Ticks call, Ticks now,
                   Ticks microsecond) {
        window_[filled_ % window_.size()] = {&transition, static_cast<std::uint32_t>(computation),
                                             static_cast<std::uint32_t>(call)};
        // A signal handler may jump out at any moment.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (++filled_ >= window_.size()) [[unlikely]] {
            begin_passing(now, microsecond);
        }
    }

    // Takes any other, which lasted that long with its computation.
    void add_other(Ticks length, Ticks now, Ticks microsecond) {
        filled_ = 0;
        if (now - length < timed_until_ && length > interruption * microsecond) {
            timed_until_ = std::max(timed_until_, now + caution * length);
        }
    }

    // Takes a batch of that many calls. False if it was so slow that the window cannot stand for
    // it, which ends the passing.
    bool add_batch(std::uint32_t calls, Ticks elapsed, Ticks now, Ticks microsecond);

    // Credits the batches so far to the window's transitions.
    void end_passing();

private:
    // Interrupts can take this many microseconds. A batch is slow beyond that and twice its window.
    static constexpr Ticks interruption = 100;

    // Nothing tells whether a slow batch computed or waited. So every call is then timed for this
    // many times as long, and likewise after anything else that is slow meanwhile. That way a
    // disturbance that is worth reporting is seen in full.
    static constexpr Ticks caution = 12;

    struct Sample {
        Transition* transition;
        std::uint32_t computation;
        std::uint32_t call;
    };

    void begin_passing(Ticks now, Ticks microsecond);

    std::uint32_t filled_ = 0;
    std::uint32_t batches_left_ = 0;
    std::uint32_t batch_ = 0;
    std::uint32_t passed_calls_ = 0;
    Ticks passed_time_ = 0;
    Ticks window_time_ = 1;
    Ticks timed_until_ = 0;
    SiteSet sites_{};
    std::array<Sample, 32> window_{};
};

} // namespace fathom::variance

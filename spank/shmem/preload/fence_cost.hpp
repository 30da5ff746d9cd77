// Tells when a thread's fences cost more on a pooled lane than the lane can gain.
#pragma once

#include <chrono>

namespace fathom::shmem {

// On the default context a fence is mostly free. On a pooled lane it costs a round trip, which is
// nothing in shared memory and everything on a network.
class FenceCost {
public:
    using Duration = std::chrono::nanoseconds;

    // Counts one wait, and tells whether the recent ones were slow and took much of the time.
    bool is_too_high_after(Duration began, Duration ended) {
        if (waits_++ == 0) {
            first_began_ = began;
        }
        if (ended - began > slow) {
            ++slow_waits_;
            waited_ += ended - began;
        }
        if (waits_ < waits_per_verdict) {
            return false;
        }
        const bool too_high = slow_waits_ > waits_ / 2 && waited_ > (ended - first_began_) / 20;
        *this = {};
        return too_high;
    }

private:
    static constexpr int waits_per_verdict = 8;
    static constexpr Duration slow{500};

    int waits_ = 0;
    int slow_waits_ = 0;
    Duration first_began_{};
    Duration waited_{};
};

} // namespace fathom::shmem

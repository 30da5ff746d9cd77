// The clocks, and what the operating system knows about the calling thread.
#pragma once

#include "spank/variance/measures.hpp"

#include <chrono>
#include <ctime>

namespace fathom::variance {

using Ticks = std::uint64_t;

std::chrono::nanoseconds time_on(clockid_t clock);
double seconds_on(clockid_t clock);

std::uint32_t present_cpu();

// The cheapest clock. Its rate is found afresh at each snapshot, so it needs no calibration.
inline Ticks ticks() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    Ticks count = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
}

// Totals since the thread started; times in seconds.
struct Snapshot {
    double wall;
    double on_cpu;
    double in_kernel;
    double queued;              // negative if the kernel does not tell
    double off_cpu_when_queued; // the wall clock less the CPU clock, when that was read
    long minor_faults;
    long major_faults;
    long voluntary_switches;
    long involuntary_switches;
    long disk_blocks;
    Ticks yardstick;
    Ticks taken;
};

// For on_own_stack.
Snapshot take_snapshot(const Snapshot& before);

Tally<Measure> between(const Snapshot& before, const Snapshot& after);

} // namespace fathom::variance

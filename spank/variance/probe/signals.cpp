// The clocks, and what the operating system knows about the calling thread.
#include "spank/variance/probe/signals.hpp"

#include "spank/preload/aside.hpp"
#include "spank/preload/system.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace fathom::variance {
namespace {

// The file is opened each time, since a program may close or count descriptors that it does not
// know.
double seconds_queued() {
    std::array<char, 96> path{"/proc/"};
    const std::size_t start = std::strlen(path.data());
    const long size = ::syscall(SYS_readlinkat, AT_FDCWD, "/proc/thread-self", &path[start], 64);
    if (size < 0) {
        return -1;
    }
    std::memcpy(&path[start + size], "/schedstat", sizeof "/schedstat");
    std::array<char, 96> text{};
    long length = 0;
    preload::with_own_descriptors(
        [&] { length = preload::RawFile(path.data(), O_RDONLY).read(text.data(), text.size()); });
    const char* begin = text.data();
    const char* end = begin + std::max(length, 0L);
    const char* space = std::find(begin, end, ' ');
    std::uint64_t nanoseconds = 0;
    // A kernel that keeps no such figures prints zeros.
    if (space == end || std::from_chars(space + 1, end, nanoseconds).ec != std::errc() ||
        nanoseconds == 0) {
        return -1;
    }
    return static_cast<double>(nanoseconds) * 1e-9;
}

// The same arithmetic every time, wide enough to feel a lower clock and a busy sibling thread
// alike.
Ticks time_yardstick() {
    constexpr int runs = 3;
    constexpr int steps = 1500;
    Ticks best = ~Ticks{0};
    for (int run = 0; run < runs; ++run) {
        const Ticks start = ticks();
        std::array<Ticks, 4> lanes{start, start + 1, start + 2, start + 3};
        for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 4
            for (Ticks& lane : lanes) {
                lane ^= lane >> 7;
                asm volatile("" : "+r"(lane));
            }
        }
        best = std::min(best, ticks() - start);
    }
    return best;
}

// If the thread never slept, all its time off the CPU was taken from it, also by a hypervisor or
// a cgroup's quota, which the run queue does not show.
double denied_between(const Snapshot& before, const Snapshot& after) {
    const double off_cpu = std::max(after.wall - before.wall - (after.on_cpu - before.on_cpu), 0.0);
    const long slept = after.voluntary_switches - before.voluntary_switches;
    const long preempted = after.involuntary_switches - before.involuntary_switches;
    if (slept == 0) {
        return off_cpu;
    }
    if (after.queued >= 0) {
        return std::clamp(after.queued - std::max(before.queued, 0.0), 0.0, off_cpu);
    }
    // No thread is preempted for much longer than a time slice.
    constexpr double time_slice = 4e-3;
    return std::min(off_cpu, static_cast<double>(preempted) * time_slice);
}

} // namespace

// Before glibc 2.17, clock_gettime is in a library that a program need not have.
std::chrono::nanoseconds time_on(clockid_t clock) {
    timespec time{};
    ::syscall(SYS_clock_gettime, clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

double seconds_on(clockid_t clock) {
    return std::chrono::duration<double>(time_on(clock)).count();
}

std::uint32_t present_cpu() {
    unsigned cpu = 0;
    ::syscall(SYS_getcpu, &cpu, nullptr, nullptr);
    return cpu;
}

Snapshot take_snapshot(const Snapshot& before) {
    Snapshot snapshot{.yardstick = time_yardstick()};
    // Reading the CPU clock is where the scheduler notices that a slice is used up, so the wall
    // clock and the run queue are read after it.
    snapshot.on_cpu = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    rusage usage{};
    ::syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    snapshot.in_kernel = static_cast<double>(usage.ru_stime.tv_sec) +
                         static_cast<double>(usage.ru_stime.tv_usec) * 1e-6;
    snapshot.minor_faults = usage.ru_minflt;
    snapshot.major_faults = usage.ru_majflt;
    snapshot.voluntary_switches = usage.ru_nvcsw - preload::sleeps_of_own();
    snapshot.involuntary_switches = usage.ru_nivcsw;
    snapshot.disk_blocks = usage.ru_inblock + usage.ru_oublock;
    // The run queue is the dearest to read, and grows only while the thread is off the CPU: by
    // all that time, if it has not slept.
    constexpr double negligible = 1e-3;
    const double off_cpu = seconds_on(CLOCK_MONOTONIC) - snapshot.on_cpu;
    const double growth = off_cpu - before.off_cpu_when_queued;
    snapshot.queued = before.queued;
    snapshot.off_cpu_when_queued = growth > negligible ? off_cpu : before.off_cpu_when_queued;
    if (growth > negligible && before.queued >= 0) {
        const bool has_slept =
            before.taken == 0 || snapshot.voluntary_switches != before.voluntary_switches;
        snapshot.queued = has_slept ? seconds_queued() : before.queued + growth;
    } else if (growth > negligible &&
               snapshot.involuntary_switches != before.involuntary_switches) {
        snapshot.queued = seconds_queued();
    }
    snapshot.wall = seconds_on(CLOCK_MONOTONIC);
    snapshot.taken = ticks();
    return snapshot;
}

Tally<Measure> between(const Snapshot& before, const Snapshot& after) {
    const auto change = [&](auto Snapshot::*total) {
        return static_cast<float>(after.*total - before.*total);
    };
    Tally<Measure> measured;
    measured[Measure::wall] = change(&Snapshot::wall);
    measured[Measure::on_cpu] = change(&Snapshot::on_cpu);
    measured[Measure::in_kernel] = change(&Snapshot::in_kernel);
    measured[Measure::denied] = static_cast<float>(denied_between(before, after));
    measured[Measure::minor_faults] = change(&Snapshot::minor_faults);
    measured[Measure::major_faults] = change(&Snapshot::major_faults);
    measured[Measure::voluntary_switches] = change(&Snapshot::voluntary_switches);
    measured[Measure::involuntary_switches] = change(&Snapshot::involuntary_switches);
    measured[Measure::disk_blocks] = change(&Snapshot::disk_blocks);
    measured[Measure::yardstick_time] =
        static_cast<float>(after.yardstick) * measured[Measure::wall] / change(&Snapshot::taken);
    measured[Measure::yardstick_runs] = 1;
    return measured;
}

} // namespace fathom::variance

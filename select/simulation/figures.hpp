// The figures by which schedules are compared.
#pragma once

#include "select/simulation/replay.hpp"

namespace fathom::simulation {

// How a set of jobs fared.
struct Waits {
    std::string label;
    std::size_t jobs = 0;
    RealSeconds mean{};
    Seconds median{};
    Seconds p95{};
    Seconds p99{};
    Seconds longest{};
    double slowdown = 0; // the mean of (wait + runtime) / max(runtime, 10 s), each at least 1
    std::size_t preemptions = 0;
};

// A job's size is its dominant share. Utilisation runs from the first arrival to the last, and
// counts the runs that preemption cut short.
struct Figures {
    Waits all;
    RealSeconds widest_wait{};       // the mean over the largest 1% of jobs
    RealSeconds wait_by_area{};      // the mean, weighted by size times runtime
    std::vector<double> utilisation; // of each resource, from 0 to 1
    double dominant_utilisation = 0; // each job counted at its size, so it can exceed 1
    std::vector<Waits> by_size;      // the smallest class first, without the empty ones

    // Those with the most jobs first.
    std::vector<Waits> by_user;
    std::vector<Waits> by_account;
    std::vector<Waits> by_partition;
    std::vector<Waits> by_qos;
};

struct Fate {
    Seconds wait{};    // until its last run began, but for the time that it ran before
    Seconds runtime{}; // of its last run
    std::uint32_t preemptions = 0;
};

// Of each job.
std::vector<Fate> fates_of(const select::Workload& workload, const History& history);

// No policy has a say in when a job starts that is running from the first moment.
inline bool counts_wait(const select::PastJob& past) {
    return past.head_start == Seconds(0);
}

// Sizes are shares of `machine`, which stands in for the site's resources, one by one.
Figures figures_of(const select::Workload& workload, const History& history,
                   std::span<const select::Resource> machine = {});

} // namespace fathom::simulation

// A partition in which CPU-only and high-memory jobs compete with GPU jobs for the GPU nodes.
#pragma once

#include "select/simulation/replay.hpp"

#include <map>
#include <random>

namespace fathom::select::test {

inline constexpr ResourceId mixed_gpu = 2;

// Four nodes with 4 GPUs and twelve without, at about 75% of the CPUs and 70% of the GPUs.
inline Workload mixed_partition(std::uint64_t seed, std::size_t jobs) {
    Workload workload{.site = {.resources = {{"cpu", 16 * 32}, {"mem", 16 * 256}, {"gpu", 4 * 4}}}};
    for (int node = 0; node < 16; ++node) {
        workload.site.nodes.push_back({std::to_string(node), {32, 256, node % 4 == 0 ? 4 : 0}});
    }
    const std::array<Demand, 6> demands{{{{0, 4}, {1, 32}, {mixed_gpu, 1}},
                                         {{0, 32}, {1, 64}},
                                         {{0, 16}, {1, 32}},
                                         {{0, 8}, {1, 16}},
                                         {{0, 4}, {1, 192}},
                                         {{0, 4}, {1, 32}, {mixed_gpu, 1}}}};
    std::mt19937_64 random(seed);
    Timestamp arrival;
    for (JobId id = 0; id < jobs; ++id) {
        const auto user = static_cast<UserId>(random() % demands.size());
        const Seconds runtime(600 + random() % 13'200);
        arrival += Seconds(random() % 420);
        const Job job{id, arrival, std::chrono::hours(4), demands[user], user};
        workload.jobs.push_back(
            {.job = job, .runtime = runtime, .name = std::to_string(id), .nodes = 1});
    }
    return workload;
}

// Counts an idle GPU only while a pending job asks for it.
inline double gpu_hours_idle_while_wanted(const Workload& workload,
                                          const simulation::Schedule& schedule) {
    struct Gpus {
        Amount wanted = 0;
        Amount idle = 0;
    };
    std::map<Timestamp, Gpus> changes;
    for (const PastJob& past : workload.jobs) {
        const Amount gpus = amount_in(past.job.demand, mixed_gpu);
        const Timestamp start = schedule[past.job.id];
        changes[past.job.eligible].wanted += gpus;
        changes[start].wanted -= gpus;
        changes[start].idle -= gpus;
        changes[start + past.runtime].idle += gpus;
    }
    Gpus gpus{.idle = workload.site.resources[mixed_gpu].capacity};
    Timestamp since;
    RealSeconds total{};
    for (const auto& [time, change] : changes) {
        total += std::min(gpus.wanted, gpus.idle) * (time - std::exchange(since, time));
        gpus = {gpus.wanted + change.wanted, gpus.idle + change.idle};
    }
    return total / std::chrono::hours(1);
}

} // namespace fathom::select::test

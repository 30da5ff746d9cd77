// A made-up site as real ones are: fair share, three QOS, preemption, GPU nodes, a license, and
// mostly small jobs.
#pragma once

#include "select/workload.hpp"

#include <cmath>
#include <random>

namespace fathom::select::test {

struct SiteSize {
    std::size_t nodes = 16; // of 32 CPUs; each eighth has 4 GPUs
    std::size_t users = 12; // three in each account
    std::size_t jobs = 500;
    Seconds span = std::chrono::days(2);
    double load = 0.9; // of the CPUs
};

// A tree of equal shares, with the weights that many sites use.
inline void add_fair_share(Site& site, std::size_t users, std::size_t users_in_each_account) {
    site.priority = {.age_weight = 1e4, .fair_share_weight = 1e5, .size_weight = 1e3};
    site.associations.push_back({.account = "root"});
    const std::size_t accounts = (users + users_in_each_account - 1) / users_in_each_account;
    for (std::size_t account = 0; account < accounts; ++account) {
        site.associations.push_back({.account = "a" + std::to_string(account), .parent = 0});
    }
    for (std::size_t user = 0; user < users; ++user) {
        const auto parent = static_cast<std::uint32_t>(1 + user / users_in_each_account);
        site.associations.push_back(
            {site.associations[parent].account, "u" + std::to_string(user), parent});
    }
}

inline Site real_site(const SiteSize& size) {
    Site site{.resources = {{"cpu"}, {"mem"}, {"gpu"}, {"solver", 4 + Amount(size.nodes) / 4}},
              .partitions = {{"main"}, {"gpu"}}};
    for (NodeIndex node = 0; node < size.nodes; ++node) {
        const bool has_gpus = node % 8 == 0;
        const Amounts capacity{32, 128'000, has_gpus ? 4 : 0};
        site.nodes.push_back({"n" + std::to_string(node), capacity, has_gpus ? 10U : 1U});
        site.partitions[has_gpus ? 1 : 0].nodes.push_back(node);
        for (ResourceId id = 0; id < capacity.size(); ++id) {
            site.resources[id].capacity += capacity[id];
        }
    }
    add_fair_share(site, size.users, 3);
    site.qos = {{"normal", 10, 1, {2}, PreemptMode::off},
                {"high", 100, 2, {2}, PreemptMode::off},
                {"scavenger", 0, 0.1, {}, PreemptMode::requeue}};
    site.qos[1].each_user.jobs = 2;
    site.preemption = {PreemptType::qos, PreemptMode::requeue};
    site.priority.qos_weight = 5e4;
    site.priority.tres_weights = {100, 0, 2000, 1000};
    return site;
}

// Users submit runs of like jobs, and a few users submit most.
inline Workload real_workload(std::uint64_t seed, const SiteSize& size) {
    Workload workload{.site = real_site(size)};
    std::mt19937_64 random(seed);
    const auto uniform = [&] { return static_cast<double>(random() >> 11U) * 0x1p-53; };
    const auto one_in = [&](std::uint64_t count) { return random() % count == 0; };
    double work = 0;
    std::vector<double> lengths;
    while (workload.jobs.size() < size.jobs) {
        const auto user = static_cast<UserId>(std::pow(uniform(), 3) * size.users);
        const bool uses_gpu = user % 8 == 3;
        const bool is_wide = !uses_gpu && one_in(10);
        PastJob past{.job = {.eligible = Timestamp(std::chrono::days(20'000)) +
                                         std::chrono::floor<Seconds>(uniform() * size.span),
                             .user = user},
                     .nodes = is_wide ? 1U << (random() % 3) : 1,
                     .nice = one_in(10) ? 500 : 0,
                     .partition = uses_gpu ? 1U : 0U,
                     .association = static_cast<std::uint32_t>(workload.site.associations.size() -
                                                               size.users + user)};
        past.qos = one_in(5) ? 1 + random() % 2 : 0;
        const Amount cpus = is_wide ? Amount{32} * past.nodes : Amount{1} << (random() % 5);
        past.job.demand = {{0, cpus}, {1, cpus * (is_wide ? 2000 : 1000 + 1000 * (user % 4))}};
        if (uses_gpu || one_in(30)) {
            past.job.demand.push_back({uses_gpu ? 2U : 3U, 1});
        }
        const double length = std::exp(1.2 * (user % 4) + 2 * uniform());
        const std::size_t count =
            is_wide ? 1 : 1 + static_cast<std::size_t>(std::pow(uniform(), 6) * 25);
        for (std::size_t job = 0; job < count && workload.jobs.size() < size.jobs; ++job) {
            // Until the scale of time is known, the id is the place of the job's length.
            past.job.id = lengths.size();
            lengths.push_back(length * (one_in(10) ? 0.01 : 0.5 + uniform()));
            lengths.push_back(3 * length);
            work += lengths[past.job.id] * static_cast<double>(cpus);
            workload.jobs.push_back(past);
        }
    }
    const double cpus = 32.0 * static_cast<double>(workload.site.partitions[0].nodes.size());
    const RealSeconds unit = size.load * cpus * size.span / work;
    std::ranges::stable_sort(workload.jobs, {},
                             [](const PastJob& past) { return past.job.eligible; });
    for (JobId id = 0; id < workload.jobs.size(); ++id) {
        PastJob& past = workload.jobs[id];
        past.runtime = std::chrono::ceil<Seconds>(lengths[past.job.id] * unit);
        past.job.limit = std::chrono::ceil<std::chrono::hours>(lengths[past.job.id + 1] * unit);
        past.job.id = id;
        past.name = std::to_string(id);
    }
    return workload;
}

} // namespace fathom::select::test

// What must hold for every policy on every workload, checked on seeded random ones.
#include "select/mrsch/generator.hpp"
#include "select/simulation/figures.hpp"
#include "tests/plan/scenes.hpp"

#include <map>
#include <random>

namespace fathom::select::test {
namespace {

// Overloaded, with jobs of every width, runtimes of 0 and simultaneous events. With `on_nodes`
// there are unlike nodes in two overlapping partitions.
Workload rough_workload(std::uint64_t seed, bool on_nodes) {
    std::mt19937_64 random(seed);
    const auto up_to = [&](Amount most) { return static_cast<Amount>(random() % (most + 1)); };
    Workload workload{.site = {.resources = {{"cpu", 48}, {"gpu", 4}, {"license", 5}}}};
    if (on_nodes) {
        workload.site.nodes = {{"a", {8, 2}}, {"b", {8, 2}}, {"c", {16}}, {"d", {16}}};
        workload.site.partitions = {{"small", {0, 1, 2}}, {"large", {2, 3}}};
    }
    const auto objection_to = simulation::make_admission(workload);
    Seconds arrival{};
    while (workload.jobs.size() < 250) {
        Job job{.limit = 600s * (1 + up_to(5)),
                .demand = {{0, 1 + up_to(up_to(1) == 0 ? 47 : 5)}},
                .user = static_cast<UserId>(up_to(3))};
        const auto nodes = static_cast<std::uint32_t>(up_to(2));
        const std::uint32_t partition = on_nodes ? up_to(1) : none;
        for (const ResourceId resource : {1, 2}) {
            if (up_to(3) == 0) {
                job.demand.push_back({resource, 1 + up_to(3)});
            }
        }
        if (objection_to({.job = job, .nodes = nodes, .partition = partition}).empty()) {
            arrival += 60s * up_to(4);
            PastJob& added = add_job(workload, arrival, job.limit * up_to(10) / 10, job);
            added.nodes = nodes;
            added.partition = partition;
        }
    }
    return workload;
}

bool overbooks(const Workload& workload, const Schedule& schedule) {
    std::map<Timestamp, Amounts> changes;
    for (const PastJob& past : workload.jobs) {
        const Timestamp start = schedule[past.job.id];
        const Amounts none(workload.site.resources.size());
        take(past.job.demand, changes.try_emplace(start, none).first->second);
        release(past.job.demand, changes.try_emplace(start + past.runtime, none).first->second);
    }
    Amounts free = capacities(workload.site.resources);
    return std::ranges::any_of(changes, [&](const auto& change) {
        std::ranges::transform(free, change.second, free.begin(), std::plus<>());
        return std::ranges::min(free) < 0;
    });
}

} // namespace

TEST_CASE("every job starts, after it arrives, and nothing is overbooked") {
    const std::uint64_t seed = GENERATE(range(0, 8));
    const Workload workload = rough_workload(seed, seed % 2 == 1);
    for (const char* scheduler : schedulers) {
        CAPTURE(seed, scheduler);
        const Schedule schedule = replayed(workload, scheduler);
        CHECK(std::ranges::all_of(workload.jobs, [&](const PastJob& past) {
            return schedule[past.job.id] >= past.job.eligible;
        }));
        CHECK_FALSE(overbooks(workload, schedule));
    }
}

TEST_CASE("changing a job's runtime changes no start before it ends") {
    const std::uint64_t seed = GENERATE(range(0, 8));
    Workload workload = rough_workload(seed, seed % 2 == 1);
    for (const char* scheduler : schedulers) {
        CAPTURE(seed, scheduler);
        const Schedule before = replayed(workload, scheduler);
        PastJob& changed = workload.jobs[20 + 25 * seed];
        const Seconds was = changed.runtime;
        changed.runtime = was > changed.job.limit / 2 ? was / 3 : changed.job.limit;
        const Schedule after = replayed(workload, scheduler);
        const Timestamp known = before[changed.job.id] + std::min(was, changed.runtime);
        CHECK(std::ranges::equal(before, after, [&](Timestamp left, Timestamp right) {
            return left == right || std::min(left, right) >= known;
        }));
    }
}

TEST_CASE("a stream of small jobs starves no job that needs the whole machine") {
    const std::uint64_t seed = GENERATE(range(0, 4));
    const bool bound_is_set = GENERATE(true, false);
    std::mt19937_64 random(seed);
    Workload workload{.site = {.resources = {{"cpu", 16}}}};
    if (seed % 2 == 1) {
        workload.site.nodes = {{"a", {8}}, {"b", {8}}};
    }
    constexpr JobId wide = 50;
    for (int index = 0; index < 2000; ++index) {
        const Job job = index == wide ? Job{.limit = 24h, .demand = {{0, 16}}, .user = 1}
                                      : Job{.limit = 1h, .demand = {{0, 1}}, .user = 2};
        add_job(workload, 150s * index, Seconds(600 + random() % 3000), job);
    }
    const Schedule schedule =
        replayed(workload, "plan", bound_is_set ? std::optional<Seconds>(3h) : std::nullopt);
    const Seconds wait = schedule[wide] - workload.jobs[wide].job.eligible;
    CAPTURE(seed, bound_is_set, wait.count());
    // The stream lasts for 83 hours. Once the job is overdue, one limit drains the machine.
    CHECK(wait <= (bound_is_set ? 3h + 1h + 150s : 40h));
}

TEST_CASE("plan shortens waits without a long tail, on sites that it was not tuned to") {
    double wait = 1;
    double longest = 1;
    constexpr int sites = 6;
    for (int seed = 0; seed < sites; ++seed) {
        const Workload workload = generate_workload(seed, 3000);
        const auto easy = simulation::figures_of(workload, history_of(workload, "easy")).all;
        const auto plan = simulation::figures_of(workload, history_of(workload, "plan")).all;
        wait *= std::pow(plan.mean / easy.mean, 1.0 / sites);
        longest *= std::pow(RealSeconds(plan.longest) / easy.longest, 1.0 / sites);
    }
    CHECK(wait < 0.7);
    CHECK(longest < 1.4);
}

} // namespace fathom::select::test

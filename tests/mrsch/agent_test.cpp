// How the agent schedules, with any network and with the one that ships.
#include "select/mrsch/generator.hpp"
#include "select/mrsch/model.hpp"
#include "select/mrsch/mrsch.hpp"
#include "select/mrsch/training.hpp"
#include "select/simulation/figures.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <cmath>

namespace fathom::select::mrsch {
namespace {

using namespace std::chrono_literals;
using simulation::History;
using simulation::Schedule;

Network shipped() {
    return read_model(FATHOM_TESTS_DIR "/../select/mrsch/mrsch.model").value();
}

History history_with(const Network& network, const Workload& workload,
                     std::optional<Seconds> max_wait = {}) {
    MrschPolicy policy(network, max_wait);
    return simulation::replay(workload, policy).value();
}

// Against EASY, as a geometric mean over workloads that no training here has seen.
double wait_ratio(const Network& network) {
    constexpr int workloads = 6;
    double product = 1;
    for (std::uint64_t seed = 1; seed <= workloads; ++seed) {
        const Workload workload = generate_workload(seed, 1500);
        const auto easy = figures_of(workload, simulation::replay_easy(workload).value()).all;
        const History history = history_with(network, workload, easy.longest);
        product *= figures_of(workload, history).all.mean / easy.mean;
    }
    return std::pow(product, 1.0 / workloads);
}

// One pass over a machine of 10 CPUs on which a job holds 6 for another hour.
Decision decide_on(std::span<const Job* const> pending, std::size_t order_depth = SIZE_MAX) {
    const Timestamp now(100h);
    const std::vector<Resource> resources{{"cpu", 10}};
    const Job holder{.id = 999, .limit = 2h, .demand = {{0, 6}}};
    const std::vector<RunningJob> running{{&holder, now - 1h}};
    const Amounts free{4};
    Decision decision;
    MrschPolicy(shipped(), 50h)
        .decide({.now = now,
                 .resources = resources,
                 .free = free,
                 .pending = pending,
                 .running = running,
                 .order_depth = order_depth},
                decision);
    return decision;
}

Decision decide_on(const std::vector<Job>& jobs, std::size_t order_depth = SIZE_MAX) {
    std::vector<const Job*> pending(jobs.size());
    std::ranges::transform(jobs, pending.begin(), [](const Job& job) { return &job; });
    return decide_on(pending, order_depth);
}

Job waiting(JobId id, Seconds age, Seconds limit, Amount cpus, std::int32_t tier = 0) {
    return {.id = id,
            .eligible = Timestamp(100h - age),
            .limit = limit,
            .demand = {{0, cpus}},
            .tier = tier};
}

TEST_CASE("with no training, and a queue that fits its window, the agent is EASY") {
    Workload workload = generate_workload(GENERATE(1, 2, 3, 4), Agent::window_size);
    for (PastJob& past : workload.jobs) {
        past.job.eligible = Timestamp(past.job.id * 1min);
    }
    workload.site.scheduler = {
        .bf_interval = 0s, .bf_resolution = 1s, .bf_job_part_count_reserve = 1};
    CHECK(history_with(Network(), workload).starts == simulation::replay_easy(workload)->starts);
}

TEST_CASE("the shipped model shortens the mean wait") {
    CHECK(wait_ratio(shipped()) < 0.7);
}

TEST_CASE("an overdue job gets the reservation, and only harmless jobs pass it") {
    const Decision decision =
        decide_on({waiting(0, 1min, 3h, 1), waiting(1, 1min, 10min, 1), waiting(2, 60h, 40h, 10)});
    REQUIRE(decision.reservations.size() == 1);
    CHECK(decision.reservations[0].job == 2);
    CHECK(decision.reservations[0].start == Timestamp(101h));
    CHECK(decision.starts == std::vector<QueueIndex>{1});
}

TEST_CASE("a higher tier goes before a short job and an overdue one") {
    const Decision decision =
        decide_on({waiting(0, 90h, 1min, 4), waiting(1, 1min, 1min, 4), waiting(2, 0s, 40h, 4, 1)});
    CHECK(decision.starts == std::vector<QueueIndex>{2});
    CHECK(decision.order == std::vector<QueueIndex>{2, 0, 1});
}

TEST_CASE("a job delays none of a higher tier, even one that has no reservation") {
    // The long job would fit beside the first, but not beside the second.
    const std::int32_t tier = GENERATE(0, -1);
    const Decision decision =
        decide_on({waiting(0, 60h, 1h, 6), waiting(1, 1h, 1h, 10), waiting(2, 1h, 5h, 2, tier),
                   waiting(3, 1h, 10min, 2, tier)},
                  GENERATE(std::size_t{0}, SIZE_MAX));
    CHECK(std::ranges::count(decision.starts, 2) == (tier == 0 ? 1 : 0));
    CHECK(std::ranges::count(decision.starts, 3) == 1);
}

TEST_CASE("each tier has one reservation, behind all the jobs above it") {
    const Decision decision = decide_on({waiting(0, 70h, 1h, 10), waiting(1, 60h, 1h, 10),
                                         waiting(2, 90h, 1h, 10, -1), waiting(3, 80h, 1h, 10, -1)});
    REQUIRE(decision.reservations.size() == 2);
    CHECK(decision.reservations[0].job == 0);
    CHECK(decision.reservations[1].job == 2);
    CHECK(decision.reservations[1].start == Timestamp(103h));
}

TEST_CASE("an array hides no job behind it, and as many of its tasks start as fit") {
    const Job array = waiting(0, 1h, 10min, 1);
    const Job other = waiting(1, 1h, 11min, 1);
    std::vector<const Job*> pending(256, &array);
    CHECK(decide_on(pending).starts == std::vector<QueueIndex>{0, 1, 2, 3});

    pending.push_back(&other);
    std::vector<QueueIndex> seen;
    const std::vector<Resource> resources{{"cpu", 1}};
    const Amounts free{1};
    const Forecaster forecaster;
    const Network network;
    Decision decision;
    Agent(network).decide(
        {Timestamp(100h), resources, free, pending, {}},
        {[&](const Job& job) -> const Forecast& { return forecaster.forecast(job); }, 50h},
        decision, {}, [&](const Window& window, std::size_t best) {
            seen = seen.empty() ? window.jobs : seen;
            return best;
        });
    CHECK(seen == std::vector<QueueIndex>{0, 256});
    CHECK(decision.order.size() == pending.size());
}

TEST_CASE("a pass that starts many jobs fills the machine") {
    const std::vector<Resource> resources{{"cpu", 200}};
    const Amounts free{200};
    std::vector<Job> jobs(300);
    std::vector<const Job*> pending(jobs.size());
    for (JobId id = 0; id < jobs.size(); ++id) {
        pending[id] = &(jobs[id] = waiting(id, 1h, 1min * (1 + id * 7 % 500), 1));
    }
    Decision decision;
    MrschPolicy(shipped(), 50h).decide({Timestamp(100h), resources, free, pending, {}}, decision);
    CHECK(decision.starts.size() == 200);
    CHECK(decision.reservations.size() == 1);
    CHECK(decision.order.size() == jobs.size());
}

TEST_CASE("a short job is seen behind a queue of long ones that overflows the window") {
    std::vector<Job> jobs(10 * Agent::window_size);
    for (JobId id = 0; id < jobs.size(); ++id) {
        jobs[id] = waiting(id, 1h, id == 400 ? 10min : 24h, 4);
    }
    CHECK(decide_on(jobs).starts == std::vector<QueueIndex>{400});
}

TEST_CASE("a handicap puts a job behind its twin") {
    std::vector<Job> twins{waiting(0, 1h, 1h, 4), waiting(1, 1h, 1h, 4)};
    const QueueIndex handicapped = GENERATE(0, 1);
    twins[handicapped].handicap = 2;
    CHECK(decide_on(twins).starts == std::vector<QueueIndex>{1 - handicapped});
}

std::vector<Job> mixed_queue() {
    std::vector<Job> jobs(300);
    for (JobId id = 0; id < jobs.size(); ++id) {
        jobs[id] = waiting(id, 17min * (id % 200), 1min * (1 + id * 7 % 500), 1 + id % 12, id % 3);
    }
    return jobs;
}

TEST_CASE("a handicap that all the jobs of a tier have changes nothing") {
    std::vector<Job> jobs = mixed_queue();
    for (Job& job : jobs) {
        job.handicap = static_cast<float>(2 * job.tier);
    }
    CHECK(decide_on(jobs).order == decide_on(mixed_queue()).order);
}

TEST_CASE("an order of less depth begins as the whole one does") {
    const Decision whole = decide_on(mixed_queue());
    const Decision shallow = decide_on(mixed_queue(), 100);
    CHECK(shallow.starts == whole.starts);
    CHECK(
        std::ranges::equal(std::span(shallow.order).first(100), std::span(whole.order).first(100)));
}

TEST_CASE("the order names every job once, even one that the machine cannot hold") {
    const std::vector<Job> jobs = mixed_queue();
    std::vector<QueueIndex> order = decide_on(jobs).order;
    CHECK(
        std::ranges::is_sorted(order, std::greater<>(), [&](auto job) { return jobs[job].tier; }));
    std::ranges::sort(order);
    CHECK(order.size() == jobs.size());
    CHECK(std::ranges::adjacent_find(order) == order.end());
}

TEST_CASE("a job's runtime changes no start before the job ends") {
    Workload workload = generate_workload(5, 800);
    const Schedule before = history_with(shipped(), workload).starts;
    PastJob& changed = *std::ranges::find_if(workload.jobs.begin() + 400, workload.jobs.end(),
                                             [](const PastJob& past) { return past.runtime > 2h; });
    changed.runtime /= 2;
    const Schedule after = history_with(shipped(), workload).starts;
    const Timestamp end = before[changed.job.id] + changed.runtime;
    CHECK(std::ranges::equal(before, after, [&](Timestamp one, Timestamp other) {
        return one == other || std::min(one, other) >= end;
    }));
    CHECK(before != after);
}

TEST_CASE("the schedule does not depend on the size of the machine") {
    const Workload small = generate_workload(6, 800);
    Workload large = small;
    for (Resource& resource : large.site.resources) {
        resource.capacity *= 1024;
    }
    for (PastJob& past : large.jobs) {
        for (Need& need : past.job.demand) {
            need.amount *= 1024;
        }
    }
    CHECK(history_with(shipped(), small, 100h).starts ==
          history_with(shipped(), large, 100h).starts);
}

TEST_CASE("the goal weighs most the resource that has the most work ahead, among any number") {
    std::vector<Resource> resources(20, {"license", 100});
    const Amounts free = capacities(resources);
    Job job{.limit = 1h, .demand = {{17, 60}, {4, 20}}};
    for (ResourceId id = 5; id < 15; ++id) {
        job.demand.push_back({id, 2});
    }
    const std::vector<const Job*> pending{&job};
    const Snapshot snapshot{Timestamp(), resources, free, pending, {}};
    const Knowledge knowledge{.max_wait = 10h};
    Senses senses;
    senses.look(snapshot, knowledge);
    const Scale& scale = senses.scale();
    CHECK(scale.slot[17] == 0);
    CHECK(scale.goal[0] / scale.goal[1] == Approx(60.0 / 20));
    CHECK(scale.goal[0] / scale.goal[slots - 1] == Approx(60.0 / 18));
}

TEST_CASE("training from scratch beats EASY") {
    const Course course{.episodes = generated_episodes(), .length = 12, .seed = 1, .rate = 1e-2F};
    CHECK(wait_ratio(train(Network(1), course).value()) < 0.85);
}

} // namespace
} // namespace fathom::select::mrsch

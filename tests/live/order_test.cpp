// The order that the live planner gives Slurm's queue.
#include "tests/live/cluster_view.hpp"
#include "tests/support/catch.hpp"

#include <random>

namespace fathom::test {

using Ids = Cluster::Ids;
using namespace std::chrono_literals;

TEST_CASE("chosen jobs go on top, and the policy's order follows") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2});
    cluster.submit(1, 16, 60);
    cluster.submit(2, 16, 5);
    cluster.submit(3, 2, 600);
    CHECK(cluster.queue() == Ids{3, 2, 1});
    CHECK(cluster.outcome.wants_scheduling);
    CHECK(cluster.planned(3).intent == live::Intent::start);
}

TEST_CASE("nothing is lifted where the stock order is right, or in mode advise") {
    Cluster right;
    right.submit(1, 16, 5);
    right.submit(2, 16, 60);
    right.queue();
    CHECK(right.outcome.lifts.empty());

    Cluster advised(Mode::advise);
    advised.submit(1, 16, 60);
    advised.submit(2, 16, 5);
    CHECK(advised.queue() == Ids{1, 2});
    CHECK(advised.planned(2).rank == 1);
    CHECK_FALSE(advised.outcome.wants_scheduling);
}

TEST_CASE("a long queue has only its head lifted") {
    Cluster cluster;
    cluster.run(100'000, {0, 1, 2, 3});
    for (std::uint32_t id = 1; id <= 1000; ++id) {
        cluster.submit(id, 1, static_cast<int>(2000 - id));
    }
    CHECK(cluster.queue().front() == 1000);
    CHECK(cluster.outcome.lifts.size() == live::ordered_depth);
}

TEST_CASE("no job passes a pinned one") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 50);
    cluster.submit(2, 4, 40);
    cluster.submit(3, 4, 600).pinned = true;
    cluster.submit(4, 4, 30);
    cluster.submit(5, 4, 20);
    CHECK(cluster.queue() == Ids{2, 1, 3, 4, 5});
}

TEST_CASE("only the named partitions are ordered") {
    Cluster cluster;
    cluster.view.machine.partitions[1].managed = false;
    cluster.view.machine.partitions.front().nodes.clear();
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 50).partition = 1;
    cluster.submit(2, 4, 40).partition = 1;
    cluster.submit(3, 4, 30).partition = 2;
    cluster.submit(4, 4, 20).partition = 2;
    CHECK(cluster.queue() == Ids{4, 1, 2, 3});
}

TEST_CASE("a job over its share stays behind one within it, however old and short it is") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    cluster.view.shares = {
        {.share = 1, .usage = 100}, {0, 0.25, 50}, {0, 0.25, 49}, {0, 0.25, 1}, {0, 0.25, 0}};
    const auto submit = [&](std::uint32_t id, int minutes, std::chrono::days age) {
        live::JobView& job = cluster.submit(id, 4, minutes);
        job.share = id;
        job.priority = 100 * id;
        job.eligible -= age;
    };
    submit(1, 1, std::chrono::days(30));
    submit(2, 2, std::chrono::days(30));
    submit(3, 500, {});
    submit(4, 600, {});
    CHECK(cluster.queue() == Ids{3, 4, 1, 2});
}

TEST_CASE("a job stays behind one that is ahead by any one factor, if Slurm ranks it so") {
    using Factor = live::Standing::Factor;
    const int factor = GENERATE(range(0, int{Factor::count}));
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 700).priority = 3000; // an old job does not carry its like past others
    live::JobView& favoured = cluster.submit(2, 4, 600);
    favoured.priority = 2000;
    favoured.standing.parts.at(factor) = 1;
    // Being further ahead by another factor does not help it.
    cluster.submit(3, 4, 5).standing.parts.at((factor + 1) % Factor::count) = 50;
    cluster.submit(4, 4, 1);
    CHECK(cluster.queue() == Ids{2, 1, 3, 4});
}

TEST_CASE("a job that may become eligible at any moment stays above those that it is ahead of") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 60).standing.parts[live::Standing::qos] = 1;
    live::JobView& dependent = cluster.submit(2, 4, 1);
    dependent.standing.parts[live::Standing::qos] = 1;
    dependent.obstacle = "Dependency";
    cluster.submit(3, 4, 60);
    cluster.submit(4, 4, 5);
    CHECK(cluster.queue() == Ids{1, 2, 4, 3});
    CHECK(cluster.plan.eligible == 3);

    SECTION("and needs no lift for it if it is far ahead") {
        cluster.view.pending.jobs[0].priority = cluster.view.pending.jobs[1].priority = 5000;
        CHECK(cluster.queue() == Ids{1, 2, 4, 3});
        CHECK(cluster.outcome.lifts.size() == 1);
    }
    SECTION("but gains nothing on its equals") {
        cluster.view.pending.jobs[0].standing = cluster.view.pending.jobs[1].standing = {};
        CHECK(cluster.queue() == Ids{4, 1, 2, 3});
    }
    SECTION("and with no room above it, nobody is lifted past it") {
        live::JobView& pinned = cluster.submit(5, 4, 60);
        pinned.pinned = true;
        pinned.priority = 1003;
        const Ids queue = cluster.queue();
        CHECK(Ids(queue.begin(), queue.begin() + 3) == Ids{5, 1, 2});
    }
}

TEST_CASE("no component of a heterogeneous job is lifted past a job that is ahead of it") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 60).standing.parts[live::Standing::qos] = 1;
    cluster.submit(2, 4, 5).het_id = 2;
    cluster.view.pending.jobs.back().standing.parts[live::Standing::qos] = 1;
    cluster.submit(3, 4, 5).het_id = 2;
    CHECK(cluster.queue() == Ids{1, 2, 3});
    cluster.view.pending.jobs.back().standing.parts[live::Standing::qos] = 1;
    CHECK(cluster.queue() == Ids{2, 3, 1});
}

TEST_CASE("each component of a heterogeneous job has a place of its own") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 60).het_id = 1;
    cluster.submit(2, 4, 60).het_id = 1;
    cluster.submit(3, 4, 5).priority = 900;
    auto& jobs = cluster.view.pending.jobs;
    SECTION("so nice on one moves neither forward") {
        jobs[1].standing.parts[live::Standing::nice] = -1;
        CHECK(cluster.queue() == Ids{3, 1, 2});
    }
    SECTION("and one that Slurm ranks lower is not carried past a job that is ahead of it") {
        jobs[1].priority = 800;
        jobs[2].standing.parts[live::Standing::qos] = 1;
        jobs[2].limit = 3h;
        cluster.submit(4, 4, 600).priority = 1100;
        const Ids queue = cluster.queue();
        CHECK(std::ranges::find(queue, 3) < std::ranges::find(queue, 2));
    }
}

TEST_CASE("a job that asks for a range of nodes is planned with as many as it would get") {
    const std::uint32_t most = GENERATE(2, 3, 100);
    Cluster cluster;
    cluster.run(100, {0});
    cluster.submit(1, 4, 5).most_nodes = most;
    cluster.submit(2, 4, 60);
    cluster.queue();
    CHECK(cluster.planned(1).intent == live::Intent::start);
    CHECK((cluster.planned(2).intent == live::Intent::start) == (most == 2));
}

TEST_CASE("a range grows to no more nodes than have room") {
    Cluster cluster;
    cluster.run(100, {0});
    cluster.submit(1, 1, 5).most_nodes = 100;
    cluster.submit(2, 9, 60);
    cluster.queue();
    CHECK(cluster.planned(1).intent == live::Intent::start);
    CHECK(cluster.planned(2).intent == live::Intent::start);
}

TEST_CASE("nice moves no job forward") {
    const auto place_with = [](double nice) {
        Cluster cluster;
        cluster.run(100, {0, 1, 2, 3});
        live::JobView& polite = cluster.submit(1, 4, 600);
        polite.priority = 2000;
        polite.standing.parts[live::Standing::nice] = -nice;
        cluster.submit(2, 4, 500).priority = 1900;
        cluster.submit(3, 4, 2);
        const Ids queue = cluster.queue();
        return std::ranges::find(queue, 1) - queue.begin();
    };
    CHECK(place_with(0) == 2);
    CHECK(place_with(1) == 2);
}

TEST_CASE("a job that yields to another is passed by those below it only until it is overdue") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 700).priority = 3000;
    live::JobView& polite = cluster.submit(2, 4, 600);
    polite.priority = 2000;
    polite.standing.parts[live::Standing::nice] = -1;
    cluster.submit(3, 4, 5);
    CHECK(cluster.queue() == Ids{3, 1, 2});
    cluster.view.pending.jobs[1].eligible -= 2h;
    CHECK(cluster.queue() == Ids{1, 2, 3});
}

TEST_CASE("jobs that share only a license keep the order that the site has given them") {
    Cluster cluster;
    cluster.view.machine.partitions.front().nodes.clear();
    cluster.view.machine.kinds.emplace_back("license/solver");
    cluster.view.machine.capacities.push_back({3, live::no_node, 1});
    cluster.run(100, {0, 1, 2, 3});
    const auto submit = [&](std::uint32_t id, std::uint32_t partition, int minutes) -> auto& {
        live::JobView& job = cluster.submit(id, 4, minutes);
        job.partition = partition;
        cluster.view.pending.uses.push_back({3, live::no_node, 1});
        ++job.use_count;
        return job;
    };
    submit(1, 1, 600).priority = 1002;
    live::JobView& favoured = submit(2, 2, 500);
    favoured.priority = 1001;
    favoured.standing.parts[live::Standing::qos] = 1;
    submit(3, 1, 5);
    CHECK(cluster.queue() == Ids{2, 1, 3});
}

TEST_CASE("a priority that serves two partitions passes no job that is ahead in either") {
    Cluster cluster;
    cluster.view.machine.partitions.front().nodes.clear();
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 600).partition = 1;
    cluster.submit(2, 4, 500).partition = 2;
    for (const std::uint32_t partition : {1, 2}) {
        live::JobView& job = cluster.submit(3, 4, 5);
        job.partition = partition;
        job.has_one_priority = true;
    }
    CHECK(cluster.queue().front() == 3);
    SECTION("by a factor") {
        cluster.view.pending.jobs[1].standing.parts[live::Standing::nice] = 1;
    }
    SECTION("by being left as it is") {
        cluster.view.machine.partitions[2].managed = false;
    }
    const Ids queue = cluster.queue();
    CHECK(std::ranges::find(queue, 2) < std::ranges::find(queue, 3));
}

TEST_CASE("a start from a lower tier stays behind the blocked job of a higher one") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2});
    cluster.submit(1, 2, 1);
    live::JobView& favoured = cluster.submit(2, 16, 600);
    favoured.standing.parts[live::Standing::qos] = 500;
    favoured.priority += 500;
    CHECK(cluster.queue() == Ids{2, 1});
}

TEST_CASE("an array that may start only in part stays behind the reservation") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2});
    cluster.submit(1, 1, 900).tasks = 50;
    cluster.submit(2, 15, 600).eligible -= 2h;
    CHECK(cluster.queue() == Ids{2, 1});
    CHECK(cluster.planned(1).intent == live::Intent::start);
    CHECK(cluster.plan.eligible == 51);
}

TEST_CASE("an old job that finds no nodes leaves the next old one its reservation") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3}, 3);
    live::JobView& misfit = cluster.submit(1, 3, 5);
    misfit.pieces = 1;
    misfit.eligible -= 3h;
    cluster.submit(2, 16, 600).eligible -= 2h;
    cluster.submit(3, 1, 30);
    CHECK(cluster.queue() == Ids{1, 2, 3});
    CHECK(cluster.planned(2).intent == live::Intent::reserve);
}

TEST_CASE("an old job that waits long for a license leaves the CPUs to the next old one") {
    Cluster cluster;
    cluster.view.machine.kinds.emplace_back("license/solver");
    cluster.view.machine.capacities.push_back({3, live::no_node, 1});
    const auto add_license = [](live::JobTable& table) {
        table.uses.push_back({3, live::no_node, 1});
        ++table.jobs.back().use_count;
    };
    cluster.run(100, {0}).limit = 30h;
    add_license(cluster.view.running);
    cluster.run(101, {1, 2});
    cluster.submit(1, 1, 5).eligible -= 3h;
    add_license(cluster.view.pending);
    cluster.submit(2, 12, 600).eligible -= 2h;
    cluster.submit(3, 1, 30);
    CHECK(cluster.queue() == Ids{1, 2, 3});
    CHECK(cluster.planned(2).intent == live::Intent::reserve);
}

TEST_CASE("a heterogeneous job needs room for all its components") {
    Cluster cluster;
    cluster.run(100, {0, 1});
    cluster.submit(1, 16, 600);
    cluster.submit(2, 6, 5).het_id = 2;
    cluster.submit(3, 6, 5).het_id = 2;
    CHECK(cluster.queue() == Ids{2, 3, 1});
    CHECK(cluster.planned(2).intent == live::Intent::wait);
}

TEST_CASE("the memory of a job that would only be suspended is not free for its preemptor") {
    const bool is_suspended = GENERATE(false, true);
    Cluster cluster;
    cluster.view.machine.capacities.push_back({live::memory_kind, 0, 4000});
    live::JobView& victim = cluster.run(100, {0});
    cluster.view.running.uses.push_back({live::memory_kind, 0, 3000});
    ++victim.use_count;
    victim.prey = 1;
    victim.keeps_memory = is_suspended;
    live::JobView& job = cluster.submit(1, 4, 5);
    cluster.view.pending.uses.push_back({live::memory_kind, live::no_node, 3000});
    ++job.use_count;
    job.victims = 1;
    cluster.queue();
    CHECK((cluster.planned(1).intent == live::Intent::start) == !is_suspended);
}

TEST_CASE("a job that Slurm refused gives way until another has ended") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2});
    cluster.submit(1, 3, 5);
    cluster.submit(2, 3, 60);
    CHECK(cluster.queue() == Ids{1, 2});

    cluster.view.now += 1s;
    cluster.view.pending.jobs[0].refused = true;
    cluster.view.pending.jobs[0].evaluated = cluster.view.now;
    SECTION("unless an epilog was in its way") {
        cluster.view.releasing = true;
        CHECK(cluster.queue() == Ids{1, 2});
    }
    SECTION("and is then tried again") {
        CHECK(cluster.queue() == Ids{2, 1});
        CHECK(cluster.planned(1).waits_for == "placement");
        cluster.view.now += 5s;
        cluster.view.ended.add({.id = 99, .start = cluster.view.now - 3s, .end = cluster.view.now},
                               0);
        CHECK(cluster.queue() == Ids{1, 2});
        CHECK(cluster.policy.learned.at(0) == std::pair(select::JobId{99}, 3s));
    }
}

TEST_CASE("a refusal does not count if an epilog may have lasted until then") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2});
    cluster.submit(1, 3, 5);
    cluster.submit(2, 3, 60);
    cluster.view.releasing = true;
    CHECK(cluster.queue() == Ids{1, 2});

    cluster.view.now += 1s;
    cluster.view.releasing = false;
    cluster.view.pending.jobs[0].refused = true;
    cluster.view.pending.jobs[0].evaluated = cluster.view.now;
    CHECK(cluster.queue() == Ids{1, 2});

    cluster.view.now += 1s;
    cluster.view.pending.jobs[0].evaluated = cluster.view.now;
    CHECK(cluster.queue() == Ids{2, 1});
}

TEST_CASE("time at a limit does not age a job") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 600).obstacle = "QOSMaxJobsPerUserLimit";
    cluster.view.now += 1s;
    cluster.queue();
    cluster.view.now += 2h;
    cluster.queue();
    cluster.view.pending.jobs[0].obstacle = {};
    cluster.submit(2, 4, 5);
    CHECK(cluster.queue() == Ids{2, 1});
    cluster.view.now += 3599s;
    cluster.view.pending.jobs[1].eligible = cluster.view.now;
    cluster.view.now += 2s;
    CHECK(cluster.queue() == Ids{1, 2});
}

TEST_CASE("in any queue, lifts only raise, and never across a pinned job") {
    std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): a failure must repeat
    for (int round = 0; round < 200; ++round) {
        Cluster cluster;
        cluster.run(1000, {0, 1});
        for (std::uint32_t id = 1; id <= 30; ++id) {
            live::JobView& job = cluster.submit(id, 1 + random() % 16, 1 + random() % 600);
            job.priority = 1 + random() % 40;
            job.standing.parts.at(random() % 2) = static_cast<double>(random() % 3);
            job.pinned = random() % 8 == 0;
            job.tasks = 1 + random() % 3;
        }
        const Ids queue = cluster.queue();
        const auto place = [&](const live::JobView& job) {
            return std::ranges::find(queue, job.id);
        };
        bool kept = std::ranges::all_of(cluster.outcome.lifts, [](const live::Lift& lift) {
            return lift.priority > lift.stock;
        });
        for (const live::JobView& pinned : cluster.view.pending.jobs) {
            for (const live::JobView& other : cluster.view.pending.jobs) {
                const bool was_before =
                    std::pair(other.priority, pinned.id) > std::pair(pinned.priority, other.id);
                kept = kept && (!pinned.pinned || was_before == (place(other) < place(pinned)));
            }
        }
        REQUIRE(kept);
    }
}

} // namespace fathom::test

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
    cluster.view.partitions[1].managed = false;
    cluster.view.partitions.front().nodes.clear();
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 4, 50).partition = 1;
    cluster.submit(2, 4, 40).partition = 1;
    cluster.submit(3, 4, 30).partition = 2;
    cluster.submit(4, 4, 20).partition = 2;
    CHECK(cluster.queue() == Ids{4, 1, 2, 3});
}

TEST_CASE("fair share ranks those over their share, and ties those within it") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    const auto submit = [&](std::uint32_t id, int minutes, std::uint32_t share, bool is_over) {
        live::JobView& job = cluster.submit(id, 4, minutes);
        job.priority = share;
        job.fair_share = share;
        job.over_share = is_over;
        job.eligible -= is_over ? std::chrono::days(30) : std::chrono::days(0);
    };
    submit(1, 1, 100, true);
    submit(2, 2, 101, true);
    submit(3, 600, 900, false);
    submit(4, 500, 800, false);
    CHECK(cluster.queue() == Ids{4, 3, 2, 1});
}

TEST_CASE("a start from a lower tier stays behind the blocked job of a higher one") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2});
    cluster.submit(1, 2, 1);
    live::JobView& favoured = cluster.submit(2, 16, 600);
    favoured.standing = 500;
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
    CHECK(cluster.outcome.plan.eligible == 51);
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
            job.standing = static_cast<double>(random() % 3);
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

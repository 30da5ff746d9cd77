// The pools that the live planner makes of nodes and partitions.
#include "tests/live/cluster_view.hpp"
#include "tests/support/catch.hpp"

namespace fathom::test {
namespace {

live::PlannedResource pool_of(const Cluster& cluster, std::string_view name,
                              std::string_view partition) {
    for (const live::PlannedResource& pool : cluster.plan.resources) {
        if (pool.name == name && pool.partition == partition) {
            return pool;
        }
    }
    return {.capacity = -1};
}

} // namespace

TEST_CASE("a running job counts in each partition that has its nodes") {
    Cluster cluster;
    cluster.run(1, {0, 2}, 1);
    cluster.run(2, {0}, 2);
    cluster.queue();
    CHECK(pool_of(cluster, "cpu", "all").free == 12);
    CHECK(pool_of(cluster, "cpu", "left").free == 5);
    CHECK(pool_of(cluster, "node", "all").free == 2);
}

TEST_CASE("partitions with the same nodes share their pools") {
    Cluster cluster;
    cluster.view.machine.partitions.push_back({"again", {0, 1, 2, 3}});
    cluster.submit(1, 10, 5);
    cluster.submit(2, 10, 10).partition = 3;
    cluster.queue();
    CHECK(cluster.planned(2).waits_for == "cpu");
    CHECK(pool_of(cluster, "cpu", "again").capacity == -1);
}

TEST_CASE("a node that is down counts for nothing, nor do the jobs on it") {
    Cluster cluster;
    cluster.view.machine.nodes[0].usable = false;
    cluster.run(1, {0, 1});
    cluster.submit(2, 16, 5);
    cluster.queue();
    CHECK(pool_of(cluster, "cpu", "all").capacity == 12);
    CHECK(pool_of(cluster, "cpu", "all").free == 8);
    CHECK(cluster.planned(2).is_too_large);
}

TEST_CASE("an exclusive job waits for an idle node, however many CPUs are free") {
    Cluster cluster;
    cluster.run(1, {0, 1, 2, 3}, 1);
    cluster.submit(2, 1, 5).whole_nodes = true;
    cluster.queue();
    CHECK(cluster.planned(2).waits_for == "node");
}

TEST_CASE("a job is said to wait for what comes free last") {
    Cluster cluster;
    const auto license = static_cast<live::Kind>(cluster.view.machine.kinds.size());
    cluster.view.machine.kinds.emplace_back("license/power");
    cluster.view.machine.capacities.push_back({license, live::no_node, 1});
    cluster.run(1, {0, 1, 2}).limit = std::chrono::hours(1);
    ++cluster.run(2, {3}).use_count;
    cluster.view.running.uses.push_back({license, live::no_node, 1});
    ++cluster.submit(3, 4, 5).use_count;
    cluster.view.pending.uses.push_back({license, live::no_node, 1});
    cluster.queue();
    CHECK(cluster.planned(3).waits_for == "license/power");
}

TEST_CASE("a job in several partitions is planned in one that has room") {
    Cluster cluster;
    cluster.run(1, {0, 1});
    cluster.submit(2, 4, 600).partition = 2;
    cluster.submit(3, 4, 5).partition = 1;
    cluster.submit(3, 4, 5).partition = 2;
    cluster.queue();
    REQUIRE(cluster.outcome.lifts.size() == 1);
    CHECK(cluster.outcome.lifts[0].partition == 2);
    CHECK(cluster.plan.pending == 2);
}

TEST_CASE("what a preemptible job holds is free for those alone who may preempt it") {
    Cluster cluster;
    cluster.run(1, {0, 1, 2, 3}).prey = 1;
    cluster.submit(2, 16, 60).victims = 1;
    cluster.submit(3, 1, 5).victims = 2;
    cluster.queue();
    CHECK(cluster.planned(2).intent == live::Intent::start);
    CHECK(cluster.planned(3).waits_for == "cpu");
    CHECK(pool_of(cluster, "cpu", "all").free == 0);
    CHECK(pool_of(cluster, "cpu", "all").wanted == 17);
}

TEST_CASE("a view may tell only what has changed") {
    Cluster cluster;
    cluster.run(1, {0}, 1).limit = std::chrono::hours(20);
    cluster.run(2, {0, 1}, 2);
    cluster.submit(3, 16, 5);
    cluster.submit(4, 16, 5);
    cluster.queue();
    CHECK(pool_of(cluster, "node", "all").free == 2);

    cluster.view.forget_changes();
    cluster.view.gone = {1};
    cluster.view.ranks = {{4, 0, 2000}};
    cluster.queue();
    CHECK(pool_of(cluster, "cpu", "all").free == 12);
    CHECK(pool_of(cluster, "node", "all").free == 2);
    CHECK(cluster.planned(4).rank == 1);

    cluster.view.forget_changes();
    cluster.view.gone = {2};
    cluster.run(4, {3});
    cluster.queue();
    CHECK(pool_of(cluster, "node", "all").free == 3);
    CHECK(cluster.plan.pending == 1);
}

} // namespace fathom::test

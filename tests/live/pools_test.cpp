// The pools that the live planner makes of nodes and partitions.
#include "tests/live/cluster_view.hpp"
#include "tests/support/catch.hpp"

namespace fathom::test {
namespace {

live::PlannedResource pool_of(const Cluster& cluster, std::string_view name,
                              std::string_view partition) {
    for (const live::PlannedResource& pool : cluster.outcome.plan.resources) {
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
    cluster.view.partitions.push_back({"again", {0, 1, 2, 3}});
    cluster.submit(1, 10, 5);
    cluster.submit(2, 10, 10).partition = 3;
    cluster.queue();
    CHECK(cluster.planned(2).waits_for == "cpu");
    CHECK(pool_of(cluster, "cpu", "again").capacity == -1);
}

TEST_CASE("a node that is down counts for nothing, nor do the jobs on it") {
    Cluster cluster;
    cluster.view.usable[0] = false;
    cluster.run(1, {0, 1});
    cluster.submit(2, 16, 5);
    cluster.queue();
    CHECK(pool_of(cluster, "cpu", "all").capacity == 12);
    CHECK(pool_of(cluster, "cpu", "all").free == 8);
    CHECK_FALSE(cluster.planned(2).start);
}

TEST_CASE("an exclusive job waits for an idle node, however many CPUs are free") {
    Cluster cluster;
    cluster.run(1, {0, 1, 2, 3}, 1);
    cluster.submit(2, 1, 5).whole_nodes = true;
    cluster.queue();
    CHECK(cluster.planned(2).waits_for == "node");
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
    CHECK(cluster.outcome.plan.pending == 2);
}

} // namespace fathom::test

// Which later jobs pass one that waits.
#include "tests/live/cluster_view.hpp"
#include "tests/support/catch.hpp"

namespace fathom::test {

TEST_CASE("each later job that starts first is counted once, under its rule") {
    Cluster cluster;
    const Timestamp submit = cluster.view.now;
    cluster.run(9, {0, 1, 2, 3}).start -= Seconds(60);
    cluster.submit(1, 8, 600).partition = 1;
    cluster.submit(2, 1, 5).partition = 1;
    cluster.queue();
    CHECK(cluster.plan.lifted == 1);

    cluster.view.now += Seconds(10);
    cluster.view.pending.jobs.pop_back();
    const auto start = [&](std::uint32_t id, std::uint32_t priority, Timestamp submitted) {
        live::JobView& job = cluster.run(id, {0}, 0);
        job.priority = priority;
        job.submit = submitted;
    };
    start(2, 1000, submit);
    start(3, 2000, submit + Seconds(5));
    start(4, 2000, submit + Seconds(5));
    start(5, 900, submit + Seconds(5));
    start(6, 2000, submit - Seconds(5));
    cluster.queue();
    cluster.queue();
    CHECK(cluster.plan.lifted_starts == 1);
    const Passes passes = cluster.waits.take(1, 0, submit, cluster.view.now).passes;
    CHECK(passes.by_priority == 2);
    CHECK(passes.by_plan == 1);
    CHECK(passes.by_backfill == 1);
}

TEST_CASE("a job is not passed on other nodes, or while it is held") {
    Cluster cluster;
    const Timestamp submit = cluster.view.now;
    cluster.view.machine.partitions[0].nodes.clear();
    cluster.submit(1, 8, 600).partition = 1;
    live::JobView& held = cluster.submit(2, 8, 600);
    held.partition = 2;
    held.obstacle = "JobHeldUser";
    cluster.queue();
    cluster.view.now += Seconds(10);
    live::JobView& later = cluster.run(3, {2});
    later.partition = 2;
    later.submit = cluster.view.now;
    cluster.queue();
    CHECK(cluster.waits.take(1, 0, submit, cluster.view.now).passes.by_backfill == 0);
    CHECK(cluster.waits.take(2, 0, submit, cluster.view.now).passes.by_backfill == 0);
}

} // namespace fathom::test

// The scheduler's section of a job's record.
#include "tests/live/cluster_view.hpp"
#include "tests/support/catch.hpp"

namespace fathom::test {

TEST_CASE("a note adds up each reason of a wait, the longest first") {
    Cluster cluster(Mode::advise);
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 2, 5).obstacle = "Dependency";
    cluster.queue();
    cluster.view.now += Seconds(10);
    cluster.view.pending.jobs[0].obstacle = {};
    cluster.queue();
    cluster.view.now += Seconds(30);
    cluster.view.running.clear();
    cluster.queue();
    const Timestamp advised = cluster.view.now;

    const ScheduleNote note = cluster.waits.take(1, 0, advised + Seconds(5));
    REQUIRE(note.waits.size() == 3);
    CHECK(note.waits[0].reason == "cpu");
    CHECK(note.waits[0].length == Seconds(30));
    CHECK(note.waits[1].reason == "Dependency");
    CHECK(note.waits[2].length == Seconds(5));
    CHECK(note.advised_start == advised);
    CHECK(note.predicted_runtime == std::chrono::minutes(5));
}

TEST_CASE("a task of an array has the array's wait up to its own start") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3});
    cluster.submit(1, 2, 5).tasks = 3;
    cluster.queue();
    cluster.view.now += Seconds(20);
    cluster.run(2, {0}).array_id = 1;
    cluster.queue();
    cluster.view.now += Seconds(100);
    cluster.queue();
    CHECK(cluster.waits.take(2, 1, cluster.view.now).waits.at(0).length == Seconds(20));
}

} // namespace fathom::test

// Which nodes the live planner offers a job.
#include "tests/live/cluster_view.hpp"
#include "tests/support/catch.hpp"

namespace fathom::test {
namespace {

using Offers = std::vector<std::vector<live::NodeIndex>>;

constexpr live::Kind gpu_kind = 3;

// Node 0 has two GPUs, and a job is running with one of them and two CPUs.
struct GpuCluster : Cluster {
    GpuCluster() {
        view.machine.kinds.emplace_back("gres/gpu");
        view.machine.capacities.push_back({gpu_kind, 0, 2});
        live::JobView& job = run(100, {0}, 2);
        view.running.uses.push_back({gpu_kind, 0, 1});
        ++job.use_count;
    }

    Offers offers(const live::JobView& job, live::NodeTable::For purpose) {
        queue();
        const live::Shape shape = planner.nodes().shape_of(job, view.pending.uses_of(job));
        return planner.nodes().offers(shape, view.machine.partitions[job.partition].nodes, purpose);
    }
};

} // namespace

TEST_CASE("a CPU job is not offered the node whose GPU it would strand") {
    GpuCluster cluster;
    const live::JobView& job = cluster.submit(1, 1, 5);
    CHECK(cluster.offers(job, live::NodeTable::For::start) == Offers{{1, 2, 3}});
    CHECK(cluster.offers(job, live::NodeTable::For::reservation) == Offers{{1, 2, 3}});
}

TEST_CASE("a CPU job may strand one node's GPUs while another's are usable and nobody waits") {
    GpuCluster cluster;
    cluster.view.machine.capacities.push_back({gpu_kind, 1, 2});
    cluster.run(101, {2, 3});
    cluster.submit(1, 2, 5);
    cluster.run(102, {1}, 2);
    const auto for_start = [&] {
        return cluster.offers(cluster.view.pending.jobs[0], live::NodeTable::For::start)
            .back()
            .size();
    };
    CHECK(for_start() == 4);

    live::JobView& waiting = cluster.submit(2, 2, 600);
    cluster.view.pending.uses.push_back({gpu_kind, live::no_node, 1});
    ++waiting.use_count;
    CHECK(for_start() == 2);
}

TEST_CASE("a job is offered that node last if it has no other choice, or is overdue") {
    GpuCluster cluster;
    SECTION("no choice") {
        cluster.view.machine.partitions[1].nodes = {0};
        live::JobView& job = cluster.submit(1, 1, 5);
        job.partition = 1;
        cluster.view.running.uses[1].amount = 4;
        cluster.view.pending.uses[1].amount = 4;
        job.pieces = 1;
        CHECK(cluster.offers(job, live::NodeTable::For::reservation) == Offers{{0}});
    }
    SECTION("overdue") {
        cluster.run(101, {1, 2, 3});
        live::JobView& job = cluster.submit(1, 1, 5);
        cluster.queue();
        CHECK(cluster.planned(1).waits_for == "placement");
        job.eligible -= std::chrono::hours(2);
        CHECK(cluster.offers(job, live::NodeTable::For::start).back().size() == 4);
        cluster.queue();
        CHECK(cluster.planned(1).intent == live::Intent::start);
    }
}

TEST_CASE("a job is not kept off a node for a GPU job that must yield to it") {
    const bool is_ahead = GENERATE(false, true);
    GpuCluster cluster;
    cluster.run(101, {1, 2, 3});
    cluster.submit(1, 2, 5).standing.parts[live::Standing::qos] = is_ahead ? 1 : 0;
    live::JobView& waiting = cluster.submit(2, 2, 600);
    cluster.view.pending.uses.push_back({gpu_kind, live::no_node, 1});
    ++waiting.use_count;
    const Offers offers = cluster.offers(cluster.view.pending.jobs[0], live::NodeTable::For::start);
    CHECK(offers.back().size() == (is_ahead ? 4 : 3));
    CHECK(cluster.planned(is_ahead ? 1 : 2).intent == live::Intent::start);
}

TEST_CASE("a lighter node is offered first, though the job strands its GPU") {
    GpuCluster cluster;
    for (const live::NodeIndex node : {1, 2, 3}) {
        cluster.view.machine.nodes[node].weight = 100;
    }
    const live::JobView& job = cluster.submit(1, 1, 5);
    CHECK(cluster.offers(job, live::NodeTable::For::start).front() == Offers{{0}}.front());
}

TEST_CASE("a job is not sent past the GPU node to a heavier one") {
    GpuCluster cluster;
    cluster.view.machine.nodes[3].weight = 100;
    cluster.run(101, {1, 2});
    const live::JobView& job = cluster.submit(1, 1, 5);
    const Offers offers = cluster.offers(job, live::NodeTable::For::start);
    CHECK(std::ranges::is_permutation(offers.front(), std::vector{0, 1, 2}));
}

TEST_CASE("a job that can be preempted, or that topology bears on, goes where Slurm puts it") {
    GpuCluster cluster;
    live::JobView& job = cluster.submit(1, 1, 5);
    SECTION("preemptible") {
        job.prey = 1;
    }
    SECTION("topology") {
        cluster.view.machine.has_topology = true;
    }
    CHECK(cluster.offers(job, live::NodeTable::For::start) == Offers{{0, 1, 2, 3}});
}

TEST_CASE("a job that fits no node is not chosen, though the pools have room") {
    Cluster cluster;
    cluster.run(100, {0, 1, 2, 3}, 3);
    cluster.submit(1, 3, 5).pieces = 1;
    cluster.submit(2, 3, 60);
    CHECK(cluster.queue() == Cluster::Ids{2, 1});
}

} // namespace fathom::test

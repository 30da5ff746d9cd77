// Which nodes suit a job, and what that is worth on a partition with GPU nodes and plain ones.
#include "select/placement/suitability.hpp"
#include "tests/plan/mixed_partition.hpp"
#include "tests/plan/scenes.hpp"

namespace fathom::select::test {

TEST_CASE("a node is judged by the devices that the job would strand") {
    constexpr ResourceId cpu = 0;
    constexpr ResourceId mem = 1;
    constexpr ResourceId gpu = 2;
    const Amounts plain{32, 128, 0};
    const Amounts with_gpus{32, 128, 4};
    const NodeState idle{with_gpus, with_gpus};
    DeviceNeeds wanted(std::array{gpu}, 3);
    CHECK(suitability(idle, {{cpu, 32}}, wanted) == Suitability::beside_devices);

    wanted.count({{cpu, 8}, {mem, 32}, {gpu, 2}}, 1);
    wanted.count({{cpu, 30}}, 1);
    CHECK(suitability({plain, plain}, {{cpu, 32}}, wanted) == Suitability::clear);
    CHECK(suitability({plain, plain}, {{gpu, 1}}, wanted) == Suitability::unfit);
    CHECK(suitability(idle, {{cpu, 4}, {gpu, 1}}, wanted) == Suitability::clear);
    CHECK(suitability(idle, {{cpu, 16}}, wanted) == Suitability::beside_devices);
    CHECK(suitability(idle, {{cpu, 17}}, wanted) == Suitability::strands_devices);
    CHECK(suitability(idle, {{cpu, 1}, {mem, 100}}, wanted) == Suitability::strands_devices);
    CHECK(suitability(idle, {{cpu, 30}, {gpu, 1}}, wanted) == Suitability::strands_own);

    const Amounts gpus_taken{16, 64, 0};
    CHECK(suitability({with_gpus, gpus_taken}, {{cpu, 16}}, wanted) == Suitability::beside_devices);
}

TEST_CASE("a job must fit on nodes of its partition, and not just in the pools") {
    const Workload workload{.site = {.resources = {{"cpu", 24}, {"gpu", 2}, {"license", 1}},
                                     .nodes = {{"a", {8, 2}}, {"b", {16}}},
                                     .partitions = {{"plain", {1}}}}};
    const auto objection_to = simulation::make_admission(workload);
    CHECK(objection_to({.job = {.demand = {{0, 24}, {2, 1}}}}).empty());
    CHECK(objection_to({.job = {.demand = {{0, 16}}}, .nodes = 2}).empty());
    CHECK_FALSE(objection_to({.job = {.demand = {{0, 18}}}, .nodes = 2}).empty());
    CHECK_FALSE(objection_to({.job = {.demand = {{0, 12}, {1, 1}}}}).empty());
    CHECK_FALSE(objection_to({.job = {.demand = {{0, 1}, {1, 1}}}, .partition = 0}).empty());
}

TEST_CASE("a reservation holds a node, though the pool has room to spare") {
    const std::string policy = GENERATE("easy", "backfill", "plan");
    Workload workload{.site = {.resources = {{"cpu", 8}}, .nodes = {{"a", {4}}, {"b", {4}}}}};
    add_job(workload, 0s, 1h, {.limit = 1h, .demand = {{0, 3}}}).nodes = 1;
    add_job(workload, 1s, 9h, {.limit = 9h, .demand = {{0, 2}}}).nodes = 1;
    add_job(workload, 2s, 1h, {.limit = 1h, .demand = {{0, 4}}}).nodes = 1;
    add_job(workload, 10min, 5h, {.limit = 5h, .demand = {{0, 1}}}).nodes = 1;
    const Schedule schedule = replayed(workload, policy, 1min);
    CHECK(schedule[2] == noon + 1h);
    CHECK(schedule[3] <= noon + 10min + 30s);
}

TEST_CASE("a job that can only run by stranding devices still runs") {
    Workload workload{.site = {.resources = {{"cpu", 8}, {"gpu", 2}}, .nodes = {{"a", {8, 2}}}}};
    add_job(workload, 0s, 1h, {.limit = 1h, .demand = {{0, 8}}, .user = 1});
    add_job(workload, 0s, 90h, {.limit = 90h, .demand = {{0, 8}, {1, 1}}, .user = 2});
    CHECK(replayed(workload, "plan", 100h) == Schedule{noon, noon + 1h});
}

TEST_CASE("plan strands less than half the GPU time that the model of stock Slurm does") {
    const Workload workload = mixed_partition(1, 1500);
    const auto idle = [&](std::string_view policy) {
        return gpu_hours_idle_while_wanted(workload, replayed(workload, policy));
    };
    CHECK(idle("plan") < idle("backfill") / 2);
}

} // namespace fathom::select::test

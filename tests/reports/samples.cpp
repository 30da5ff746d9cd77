// Made-up jobs, as the pieces that their hosts would send.
#include "tests/reports/samples.hpp"

#include "common/record/digest.hpp"
#include "common/record/schema.hpp"

#include <random>

namespace fathom::test {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t ranks_per_node = 128;

std::string node_name(std::uint32_t index) {
    return fmt::format("node{}", index + 1);
}

HeatMap sample_map(const VarianceReport& report, Activity activity) {
    HeatMap map{activity, (report.ranks + 127) / 128, 200, 3s};
    std::minstd_rand random(report.ranks);
    map.cells.resize(report.ranks / map.ranks_per_row * map.columns);
    for (std::uint8_t& cell : map.cells) {
        cell = HeatMap::full_speed - random() % 12;
    }
    for (const SlowRegion& region : report.regions) {
        for (auto row = region.first_rank / map.ranks_per_row;
             region.activity == activity && row <= region.last_rank / map.ranks_per_row; ++row) {
            for (auto time = region.begin; time < region.end; time += map.column_width) {
                map.cells[row * map.columns + static_cast<std::size_t>(time / map.column_width)] =
                    (&region == report.regions.data() ? 100 : 160) + random() % 25;
            }
        }
    }
    return map;
}

} // namespace

JobFacts sample_job(std::uint32_t job_id, std::uint32_t uid, Timestamp submit) {
    return {.key = {job_id, 0, uid},
            .name = "solver",
            .user = fmt::format("user{}", uid),
            .account = uid % 2 == 0 ? "physics" : "biology",
            .partition = "main",
            .qos = "normal",
            .state = "COMPLETED",
            .submit = submit,
            .eligible = submit,
            .start = submit + 1min,
            .end = submit + 11min,
            .time_limit = 1h,
            .node_list = "node[1-2]",
            .node_count = 2,
            .cpu_count = 4,
            .requested_tres = "cpu=4,mem=8G,node=2,billing=4",
            .allocated_tres = "cpu=4,mem=8G,node=2,billing=4",
            .gid = uid,
            .cluster = "fathom",
            .work_folder = fmt::format("/home/user{}/runs", uid)};
}

StepFacts sample_step(const JobFacts& job, std::uint32_t step_id) {
    const bool is_script = step_id == batch_step;
    return {.step_id = step_id,
            .name = is_script ? "batch" : "solve",
            .state = "COMPLETED",
            .start = *job.start,
            .end = job.end,
            .node_list = is_script ? "node1" : job.node_list,
            .node_count = is_script ? 1 : job.node_count,
            .cpu_count = is_script ? 2 : job.cpu_count,
            .task_count = is_script ? 1 : job.cpu_count,
            .allocated_tres = is_script ? "cpu=2,mem=4G,node=1" : "cpu=4,mem=8G,node=2"};
}

Piece piece_of(const JobFacts& job) {
    return {.job = job.key, .time = job.submit, .facts = job};
}

Piece piece_of(const JobFacts& job, const StepFacts& step) {
    return {.job = job.key, .time = step.start, .step = step, .submit = job.submit};
}

Piece profile_piece(const JobFacts& job, std::uint32_t node, std::uint32_t nodes) {
    // The nodes of srun's steps do not know of restarts.
    const StepOnNode place{
        {job.key.job_id, 0, job.key.uid}, 0, node_name(node), node, nodes, nodes, true};
    return fathom::piece_of(
        {place, sample_step(job, 0), job.name, NodeProfile{place.node, true, "samples"}});
}

VarianceReport sample_report(std::uint32_t ranks) {
    const std::uint32_t culprit = ranks * 3 / 4;
    const std::uint32_t per_node = ranks > ranks_per_node ? ranks_per_node : 1;
    VarianceReport report{
        .tier = "OS signals",
        .ranks = ranks,
        .observed = ranks * 600s,
        .covered = ranks * 570s,
        .lost = ranks * 75s,
        .cause = "cpu-contention",
        .culprit_rank = culprit,
        .culprit_node = node_name(culprit / per_node),
        .advice = {"Something else had its CPU. Bind ranks to cores (--cpu-bind=cores), "
                   "or ask for the node alone (--exclusive)."}};
    report.regions = {{Activity::computation, culprit, culprit, 120s, 240s, ranks * 55s,
                       report.cause, "off the CPU for 93% of the excess", culprit,
                       report.culprit_node, "socket 0, core 3", "compute_forces (pair.cpp:120)"},
                      {Activity::computation, 0, per_node - 1, 420s, 465s, ranks * 12s,
                       "page-faults", "41,000 faults a second", 0, node_name(0)}};
    if (ranks > ranks_per_node) {
        report.regions.push_back({Activity::communication, 0, ranks - 1, 300s, 330s, ranks * 8s,
                                  "network", "all ranks waited, and none was late", 0,
                                  node_name(0)});
    }
    for (std::uint32_t node = 0; node < ranks / per_node; ++node) {
        const Seconds share = node == culprit / per_node ? 55s : (node == 0 ? 12s : 0s);
        report.nodes.push_back({node_name(node), per_node * 600s, ranks * share + per_node * 8s});
    }
    report.heat_maps = {sample_map(report, Activity::computation),
                        sample_map(report, Activity::communication)};
    return report;
}

Merger sample_merger(const Store& store, Warn warn) {
    const auto analyse = [](StepRecord& step, const StepOnNode&,
                            std::span<const NodeProfile> nodes) {
        const auto count = static_cast<std::uint32_t>(nodes.size());
        step.variance =
            sample_report(count > ranks_per_node ? count / ranks_per_node * ranks_per_node : count);
    };
    return {.store = store, .analyse = analyse, .warn = std::move(warn)};
}

void must(const Status& status) {
    if (!status) {
        throw std::runtime_error(status.error().message);
    }
}

void deliver(const Store& store, std::span<const Piece> pieces) {
    must(store.deliver(frame(encode(pieces))));
}

} // namespace fathom::test

// The time that profiled jobs lost on each node, and how many jobs and users agree.
#include "tools/sfathom/report/node_tally.hpp"

#include "common/record/digest.hpp"

namespace fathom::report {
namespace {

// Of the whole job's time, since a node is charged with the waiting that it causes elsewhere.
constexpr double least_slow_share = 0.02;

// A job that is as slow on all of its nodes says nothing about any one of them.
bool stands_out(const NodeLoss& node, const NodeLoss& whole_job) {
    const RealSeconds elsewhere = whole_job.observed - node.observed;
    return node.lost / whole_job.observed >= least_slow_share &&
           (elsewhere <= RealSeconds() ||
            node.lost / node.observed >= 2 * ((whole_job.lost - node.lost) / elsewhere));
}

} // namespace

void tally_nodes(NodeTallies& nodes, const JobRecord& record) {
    std::map<std::string_view, NodeLoss> losses;
    NodeLoss whole_job;
    for (const StepRecord& step : record.steps) {
        if (!is_profiled(step)) {
            continue;
        }
        const VarianceReport& report = *step.variance;
        for (const NodeLoss& loss : report.nodes) {
            for (NodeLoss* sum : {&losses[loss.node], &whole_job}) {
                sum->observed += loss.observed;
                sum->lost += loss.lost;
            }
            if (loss.node == report.culprit_node) {
                nodes[loss.node].lost_by_cause[report.cause] += loss.lost;
            }
        }
    }
    for (const auto& [name, loss] : losses) {
        NodeTally& node = nodes[std::string(name)];
        node.observed += whole_job.observed;
        node.lost += loss.lost;
        ++node.jobs;
        node.users.insert(record.facts.key.uid);
        if (stands_out(loss, whole_job)) {
            ++node.slow_jobs;
            node.slow_users.insert(record.facts.key.uid);
            node.last_slow = std::max<std::optional<Timestamp>>(node.last_slow,
                                                                record.facts.end.value_or(now()));
        }
    }
}

} // namespace fathom::report

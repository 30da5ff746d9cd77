// From the profiles of a step's nodes to its report.
#include "spank/variance/analysis.hpp"

#include "spank/variance/analysis/advice.hpp"
#include "spank/variance/analysis/heat_maps.hpp"
#include "spank/variance/analysis/peers.hpp"
#include "spank/variance/analysis/reasons.hpp"
#include "spank/variance/analysis/regions.hpp"

#include <algorithm>

namespace fathom::variance {
namespace {

constexpr std::size_t max_regions = 32;

// With less coverage, finding nothing says nothing.
constexpr double least_coverage = 0.2;

// Adds the nodes' reasons to the analysis's own, if it has one.
std::string why_not_profiled(const Job& job, std::string text) {
    for (const Reason& reason : reasons_of(job)) {
        text += (text.empty() ? "" : "; ") + reason.text;
    }
    if (!text.empty()) {
        return text;
    }
    return job.nodes.empty() ? "no node's profile has arrived" : "the probe recorded nothing";
}

bool is_partial(const Job& job) {
    return !job.has_all_nodes || (!job.rows.empty() && !job.has_all_ranks) ||
           std::ranges::any_of(job.nodes, &NodeProfile::incomplete) ||
           !std::ranges::all_of(job.rows, [](const Row& row) { return row.timeline.finished; });
}

std::string tier_of(const Job& job) {
    return job.typical_counters.all_instructions > 0 ? "PAPI counters and OS signals"
                                                     : "OS signals";
}

void add_totals(const Job& job, std::span<const Slowdown> slowdowns, VarianceReport& report) {
    // A node has a profile from each mpirun of a script.
    std::map<std::string_view, NodeLoss> nodes;
    for (const NodeProfile& node : job.nodes) {
        nodes[node.node].node = node.node;
    }
    const auto node_of = [&](const Row& row) -> NodeLoss& { return nodes[row.node->node]; };
    for (const Row& row : job.rows) {
        const float wall = row.total[Measure::wall];
        node_of(row).observed += RealSeconds(wall);
        report.observed += RealSeconds(wall);
        report.covered += RealSeconds(std::clamp(row.total[Judged::covered], 0.0F, wall));
    }
    for (const Slowdown& slowdown : slowdowns) {
        const RealSeconds lost(slowdown.loss + slowdown.waiting);
        report.lost = std::min(report.lost + lost, report.observed);
        if (!slowdown.is_network()) {
            node_of(job.rows[slowdown.row]).lost += lost;
        }
    }
    for (auto& [name, node] : nodes) {
        report.nodes.push_back(std::move(node));
    }
}

// The cause that cost most, and the rank that lost most to it.
void name_culprit(const Job& job, std::span<const Slowdown> slowdowns, VarianceReport& report) {
    const auto costliest = [](const auto& losses) {
        return std::ranges::max_element(losses, {}, [](auto& loss) { return loss.second; })->first;
    };
    std::map<std::string_view, float> by_cause{{"none", 0}};
    for (const Slowdown& slowdown : slowdowns) {
        by_cause[slowdown.diagnosis.cause] += slowdown.loss + slowdown.waiting;
    }
    report.cause = costliest(by_cause);
    std::map<std::size_t, float> by_row;
    for (const Slowdown& slowdown : slowdowns) {
        if (slowdown.diagnosis.cause == report.cause && !slowdown.is_network()) {
            by_row[slowdown.row] += slowdown.loss + slowdown.waiting;
        }
    }
    if (!by_row.empty()) {
        const Row& row = job.rows[costliest(by_row)];
        report.culprit_rank = row.timeline.rank;
        report.culprit_node = row.node->node;
    }
}

} // namespace

VarianceReport analyse(std::span<const std::string> node_profiles) {
    Job job = assemble(node_profiles);
    VarianceReport report{.partial = is_partial(job)};
    if (job.rows.empty()) {
        report.not_profiled = why_not_profiled(job, "");
        return report;
    }
    compare_with_peers(job);
    auto slowdowns = detect(job);
    charge_waiting(job, slowdowns);

    report.tier = tier_of(job);
    report.ranks = job.ranks;
    add_totals(job, slowdowns, report);
    if (slowdowns.empty() && report.covered < least_coverage * report.observed) {
        report.not_profiled =
            why_not_profiled(job, fmt::format("too few repeats: only {:.0f}% of the time went to "
                                              "work that recurs with a steady size",
                                              100 * (report.covered / report.observed)));
        return report;
    }
    name_culprit(job, slowdowns, report);
    report.regions = grow_regions(job, slowdowns);
    report.regions.resize(std::min(report.regions.size(), max_regions));
    report.heat_maps = draw_heat_maps(job);
    report.advice = advise(job, report);
    return report;
}

} // namespace fathom::variance

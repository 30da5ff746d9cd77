// What the user can do about a report, and what it could not see.
#include "spank/variance/analysis/advice.hpp"

#include "spank/variance/analysis/reasons.hpp"

#include <algorithm>

namespace fathom::variance {
namespace {

constexpr double low_coverage = 0.7;
constexpr float much_io = 0.2F;

struct Remedy {
    std::string_view cause;
    std::string_view text;
};

constexpr std::array remedies{
    Remedy{"cpu-contention", "Something else had its CPU. Bind ranks to cores (--cpu-bind=cores), "
                             "or ask for the node alone (--exclusive)."},
    Remedy{"page-faults", "It kept touching fresh memory. Reuse buffers, or ask for more memory if "
                          "the faults are major."},
    Remedy{"io", "Its IO slowed down. Write less often and in larger pieces, or to local storage."},
    Remedy{"on-cpu", "If the same node is slow in other jobs (sfathom nodes), tell its admin."},
    Remedy{"memory-bound", "It waited for memory. Look for other users of the socket's bandwidth, "
                           "and bind memory to it (--mem-bind=local)."},
};

// A sentence, or nothing.
using Adviser = std::string (*)(const Job&, const VarianceReport&);

std::string on_shared_cores(const Job& job, const VarianceReport&) {
    std::map<std::pair<const NodeProfile*, std::int32_t>, std::vector<const Timeline*>> by_core;
    for (const Row& row : job.rows) {
        const Timeline& timeline = row.timeline;
        if (timeline.only_core < 0) {
            continue;
        }
        auto& tenants = by_core[{row.node, timeline.only_core}];
        for (const Timeline* other : tenants) {
            // Ranks on different hardware threads of a core do not keep each other from running.
            const bool queued = row.total[Measure::denied] > row.total[Measure::wall] / 5;
            if (queued && other->rank != timeline.rank &&
                other->first_column < timeline.end_column() &&
                timeline.first_column < other->end_column()) {
                return fmt::format("Ranks {} and {} are both bound to core {} of {}. Check "
                                   "--cpu-bind, or mpirun's --bind-to.",
                                   other->rank, timeline.rank, timeline.only_core, row.node->node);
            }
        }
        tenants.push_back(&timeline);
    }
    return "";
}

std::string on_crowded_threads(const Job& job, const VarianceReport& report) {
    const auto crowded = std::ranges::find_if(job.rows, [](const Row& row) {
        return row.timeline.threads > row.timeline.allowed_cpus &&
               row.total[Measure::denied] > row.total[Measure::wall] / 5;
    });
    if (crowded == job.rows.end() || report.regions.empty()) {
        return "";
    }
    return fmt::format("Rank {} runs {} busy threads on {} CPU{}. Raise --cpus-per-task, or start "
                       "fewer threads.",
                       crowded->timeline.rank, crowded->timeline.threads,
                       crowded->timeline.allowed_cpus,
                       crowded->timeline.allowed_cpus == 1 ? "" : "s");
}

std::string on_cause(const Job&, const VarianceReport& report) {
    if (report.cause == "network") {
        return "All ranks waited and none was late. Look at the network, or ask for nodes under "
               "one switch (--switches=1).";
    }
    const auto remedy = std::ranges::find(remedies, report.cause, &Remedy::cause);
    if (remedy == remedies.end() || !report.culprit_rank) {
        return "";
    }
    return fmt::format("Rank {} on {} lost most. {}", *report.culprit_rank, report.culprit_node,
                       remedy->text);
}

std::string on_imbalance(const Job& job, const VarianceReport&) {
    const Row& row = *std::ranges::max_element(job.rows, {}, &Row::imbalance);
    if (row.imbalance <= 0) {
        return "";
    }
    return fmt::format(
        "Rank {} computes longer than its peers throughout, by {:.0f}% of the run. "
        "Its core shows no fault, so this is taken for uneven work, not for time lost.",
        row.timeline.rank, 100 * std::min(row.imbalance, 1.0F));
}

// IO that is always slow has no baseline to exceed, and may have no peer either.
std::string on_steady_io(const Job& job, const VarianceReport& report) {
    const auto share = [](const Row& row) {
        return row.total[Measure::io] / row.total[Measure::wall];
    };
    const Row& row = *std::ranges::max_element(job.rows, {}, share);
    if (share(row) < much_io ||
        std::ranges::count(report.regions, Activity::io, &SlowRegion::activity) > 0) {
        return "";
    }
    return fmt::format("Rank {} spends {:.0f}% of the run in IO calls. That is their usual speed, "
                       "so this is not counted as time lost.",
                       row.timeline.rank, 100 * std::min(share(row), 1.0F));
}

std::string on_coverage(const Job& job, const VarianceReport& report) {
    if (report.covered >= low_coverage * report.observed) {
        return "";
    }
    const bool overflowed =
        std::ranges::any_of(job.rows, [](const Row& row) { return row.timeline.overflowed; });
    return fmt::format("Only {:.0f}% of the time could be judged, since {}. In the rest, only CPU "
                       "contention would show.",
                       100 * (report.covered / report.observed),
                       overflowed
                           ? "the program has more threads or call sites than the probe keeps"
                           : "too little of the work repeats with a steady size");
}

// Among many ranks, one that cannot be judged hardly lowers the coverage.
std::string on_unsteady_rank(const Job& job, const VarianceReport& report) {
    const auto unjudged = [](const Row& row) {
        return row.total[Measure::wall] - row.total[Judged::covered];
    };
    const Row& row = *std::ranges::max_element(job.rows, {}, unjudged);
    const double share = unjudged(row) / (static_cast<double>(job.columns) * job.width);
    if (share < 0.5 || report.covered < low_coverage * report.observed) {
        return "";
    }
    return fmt::format("Rank {} could not be judged for {:.0f}% of the run. Its "
                       "work or its speed changed, and nothing tells which.",
                       row.timeline.rank, 100 * std::min(share, 1.0));
}

std::string on_missing_ranks(const Job& job, const VarianceReport&) {
    if (job.has_all_ranks || !job.has_all_nodes) {
        return "";
    }
    return fmt::format("This step has profiles of only {} of the program's ranks.{}", job.ranks,
                       reasons_of(job).empty()
                           ? " Ranks that a launcher starts through ssh are out of the "
                             "probe's reach; srun's are not."
                           : "");
}

std::string on_reason(const Reason& reason) {
    if (reason.first_node.empty()) {
        return fmt::format("Something was not profiled: {}.", reason.text);
    }
    return fmt::format("Something on {}{} was not profiled: {}.", reason.first_node,
                       reason.node_count > 1 ? " and elsewhere" : "", reason.text);
}

} // namespace

std::vector<std::string> advise(const Job& job, const VarianceReport& report) {
    std::vector<std::string> advice;
    for (const Adviser adviser : {on_shared_cores, on_crowded_threads, on_cause, on_imbalance,
                                  on_steady_io, on_coverage, on_unsteady_rank, on_missing_ranks}) {
        if (std::string sentence = adviser(job, report); !sentence.empty()) {
            advice.push_back(std::move(sentence));
        }
    }
    std::ranges::transform(reasons_of(job), std::back_inserter(advice), on_reason);
    return advice;
}

} // namespace fathom::variance

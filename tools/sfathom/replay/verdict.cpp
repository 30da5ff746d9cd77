#include "tools/sfathom/replay/verdict.hpp"

#include "tools/sfathom/replay/shifts.hpp"
#include "tools/sfathom/report/times.hpp"
#include "tools/wording/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fathom::cli {
namespace {

using snapshot::Manifest;
using Lines = std::vector<std::string>;

// Between these parts of the jobs, the record is of both stock Slurm and Fathom.
constexpr double hardly_any = 0.1;
constexpr double nearly_all = 0.9;

bool was_on_throughout(const Manifest& manifest) {
    return manifest.mode == "on" && manifest.ordered.value_or(1) >= nearly_all;
}

std::string state_of(const Manifest& manifest) {
    if (!manifest.problem.empty()) {
        return fmt::format("Fathom leaves scheduling to stock Slurm: {}.", manifest.problem);
    }
    if (manifest.mode == "on") {
        return was_on_throughout(manifest)
                   ? "Fathom is on."
                   : fmt::format("Fathom is on, but has ordered only {:.0f}% of these jobs.",
                                 100 * manifest.ordered.value_or(0));
    }
    return manifest.mode == "advise" ? "Fathom only advises."
           : manifest.mode == "off"  ? "Fathom is switched off."
                                     : "Fathom is not installed.";
}

std::string gain_of(const simulation::Waits& before, const simulation::Waits& after, bool is_fact) {
    const std::string_view subject = is_fact ? "It has" : "Switched on, it would have";
    const RealSeconds change = after.mean - before.mean;
    if (abs(change) < std::max(least_change * before.mean, RealSeconds(1))) {
        return fmt::format("{} left the mean wait about as on stock Slurm, at {}.", subject,
                           format_span(after.mean));
    }
    const bool gains = change < RealSeconds(0);
    return fmt::format(
        "{} {} the mean wait from {} to {}, and {} {:.{}f} hours of waiting in all.", subject,
        gains ? "cut" : "raised", format_span(before.mean), format_span(after.mean),
        gains ? "saved" : "added", abs(change).count() * static_cast<double>(before.jobs) / 3600,
        abs(change) * static_cast<double>(before.jobs) < std::chrono::hours(10) ? 1 : 0);
}

std::string price_of(const Outcome& before, const Outcome& after) {
    const auto old_fates = fates_of(*before.workload, before.history);
    const auto new_fates = fates_of(*after.workload, after.history);
    double later = 0;
    double much_later = 0;
    for (const select::PastJob& past : before.workload->jobs) {
        const Seconds delay = new_fates[past.job.id].wait - old_fates[past.job.id].wait;
        later += simulation::counts_wait(past) && delay > std::chrono::minutes(1) ? 100 : 0;
        much_later += simulation::counts_wait(past) && delay > std::chrono::hours(1) ? 100 : 0;
    }
    const auto jobs = static_cast<double>(before.figures.all.jobs);
    return fmt::format(
        "The price: {:.1f}% of jobs start over a minute later, and {:.1f}% over an hour.",
        later / jobs, much_later / jobs);
}

Lines result_of(const Study& study, const Manifest& manifest) {
    Lines lines{state_of(manifest)};
    if (!is_fathoms(study.base().policy)) {
        return lines;
    }
    if (const auto& managed = study.base().trace.workload.site.managed; !managed.empty()) {
        lines.back() +=
            fmt::format(" fathom_partitions confines it to {}.", fmt::join(managed, ", "));
    }
    const Outcome& before = *study.find(stock);
    const Outcome& after = *study.find(study.base().policy);
    const bool is_fact = was_on_throughout(manifest) && study.ran == after.policy;
    lines.push_back(gain_of(before.figures.all, after.figures.all, is_fact));
    lines.push_back(price_of(before, after));
    lines.push_back(fmt::format("The longest wait is {}, against {} on stock Slurm.",
                                format_span(after.figures.all.longest),
                                format_span(before.figures.all.longest)));
    if (const std::size_t accounts = before.figures.by_account.size(); accounts > 1) {
        const Shifts shifts = shifts_of(study);
        lines.back() += fmt::format(" Of {} accounts, {} wait less and {} longer.", accounts,
                                    std::ranges::count(shifts.gains, "account", &Shift::kind),
                                    std::ranges::count(shifts.pays, "account", &Shift::kind));
    }
    return lines;
}

Lines test_of(const Study& study, const Manifest& manifest) {
    const Outcome* simulated = study.model_of_record();
    if (simulated == nullptr) {
        return {"Options have changed the site or its jobs, so the record is no test of the "
                "simulation."};
    }
    const Outcome& recorded = *study.find(as_recorded);
    const std::string_view agreement = agreement_of(*simulated, recorded);
    Lines lines{
        fmt::format("{} ran these jobs. Simulated, their mean wait is {}; on record, it is {}.",
                    study.ran == stock ? "Stock Slurm" : "Fathom",
                    format_span(simulated->figures.all.mean),
                    format_span(recorded.figures.all.mean)),
        agreement == "close" ? "That is close."
        : agreement == "rough"
            ? "That is rough: trust the direction of each change more than its size."
            : "That is far off: do not rely on these figures. The lines below may tell why."};
    if (manifest.ordered > hardly_any && manifest.ordered < nearly_all && manifest.on_since) {
        lines.push_back(fmt::format("The record is of both: Fathom ordered {:.0f}% of the jobs, "
                                    "from {}. Split them with -S or -E.",
                                    100 * manifest.ordered.value_or(0),
                                    report::format_time(*manifest.on_since)));
    } else if (!manifest.ordered && manifest.mode == "on") {
        lines.emplace_back("Fathom is taken to have been on throughout: only its records tell, and "
                           "you cannot read all.");
    }
    return lines;
}

Lines doubts_of(const Study& study, const Manifest& manifest,
                std::span<const std::string> remarks) {
    Lines lines = test_of(study, manifest);
    lines.emplace_back("The configuration is today's, whatever it was when the jobs ran.");
    if (const Backlog backlog = backlog_of(study.base().trace.workload);
        backlog.running + backlog.waiting > 0) {
        lines.push_back(fmt::format("At the start, {} ran and {} waited. Those that ran hold "
                                    "nodes, and their waits do not count.",
                                    counted(backlog.running, "job"), backlog.waiting));
    }
    lines.insert(lines.end(), manifest.gaps.begin(), manifest.gaps.end());
    if (!manifest.unrecorded.empty()) {
        lines.push_back(
            fmt::format("No simulated job waits for what AccountingStorageTRES leaves out: {}.",
                        fmt::join(manifest.unrecorded, ", ")));
    }
    lines.insert(lines.end(), remarks.begin(), remarks.end());
    return lines;
}

// Each with what it changes in the description.
Lines what_ifs_of(const Study& study, const Lines& described) {
    Lines lines;
    for (const Scenario& scenario : study.what_ifs()) {
        lines.push_back(fmt::format("+{}  {}", &scenario - study.scenarios.data(),
                                    fmt::join(scenario.settings, "; ")));
        for (const std::string& line : describe(scenario.trace, !study.is_live)) {
            if (std::ranges::count(described, line) == 0) {
                lines.push_back("    " + line);
            }
        }
        // As after a misspelt name of a node or a partition, which defines a new one.
        if (std::ranges::all_of(study.outcomes, [&](const Outcome& outcome) {
                const Outcome* usual = study.find(outcome.policy);
                return outcome.workload != &scenario.trace.workload ||
                       (usual != nullptr && outcome.history.starts == usual->history.starts &&
                        scenario.policy == study.base().policy);
            })) {
            lines.emplace_back("    It changes no job's start.");
        }
    }
    return lines;
}

} // namespace

std::string_view agreement_of(const Outcome& simulated, const Outcome& recorded) {
    // A real job takes a moment to start even on an idle machine.
    constexpr RealSeconds moment{30};
    const auto [less, more] = std::minmax(simulated.figures.all.mean, recorded.figures.all.mean);
    return more <= 1.25 * less + moment ? "close" : (more <= 2 * less + moment ? "rough" : "far");
}

Backlog backlog_of(const select::Workload& workload) {
    Backlog backlog;
    for (const select::PastJob& past : workload.jobs) {
        if (past.job.eligible < workload.begin) {
            ++(simulation::counts_wait(past) ? backlog.waiting : backlog.running);
        }
    }
    return backlog;
}

std::vector<Passage> passages_of(const Study& study) {
    const Lines described = describe(study.base().trace, !study.is_live);
    std::vector<Passage> passages{{"", described}};
    if (const auto& manifest = study.manifest) {
        passages = {
            {"",
             {fmt::format("Cluster {}, from {} to {}", manifest->cluster,
                          report::format_time(manifest->begin), report::format_time(manifest->end)),
              described.front()}},
            {"Result", result_of(study, *manifest)},
            {"How far to trust it", doubts_of(study, *manifest, std::span(described).subspan(1))}};
    }
    if (!study.what_ifs().empty()) {
        passages.push_back({"What if", what_ifs_of(study, described)});
    }
    return passages;
}

} // namespace fathom::cli

// sfathom replay: what each policy would have done with a history of jobs.
#include "common/escape.hpp"
#include "tools/sfathom/export/survey.hpp"
#include "tools/sfathom/replay/json.hpp"
#include "tools/sfathom/replay/page.hpp"
#include "tools/sfathom/replay/shifts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fathom::cli {
namespace {

constexpr Flag flags[] = {
    snapshot::start_flag,
    snapshot::end_flag,
    what_if_flag,
    capacity_flag,
    nodes_flag,
    set_flag,
    dump_flag,
    arrivals_flag,
    {"policy", '\0', "NAME", "plan (the default), mrsch, easy or backfill"},
    {"compare", '\0', "", "Show every policy, with ratios to backfill, the model of stock Slurm"},
    {"max-wait", '\0', "TIME", "As fathom_max_wait: minutes, or [D-]HH:MM:SS"},
    {"model", '\0', "FILE", "As fathom_model: a model from sfathom train, for mrsch"},
    {"schedule", '\0', "FILE", "Write each job's start under --policy as CSV"},
    {"html", '\0', "FILE", "Compare every policy, and plot it on one self-contained page"},
    {"json", '\0', "", "Print the results as JSON"},
};

std::string schedule_csv(const select::Workload& workload, const simulation::History& history) {
    const std::vector<simulation::Fate> fates = fates_of(workload, history);
    std::string csv = "job,start,submit,end,wait\n";
    for (const select::PastJob& past : workload.jobs) {
        const Seconds start = history.starts[past.job.id].time_since_epoch();
        const simulation::Fate& fate = fates[past.job.id];
        const Seconds submit = past.job.eligible.time_since_epoch();
        fmt::format_to(std::back_inserter(csv), "{},{},{},{},{}\n", escape_csv(past.name),
                       start.count(), submit.count(), (start + fate.runtime).count(),
                       fate.wait.count());
    }
    return csv;
}

std::vector<Section> sections_of(const Study& study) {
    const std::span outcomes(study.outcomes);
    std::vector<Section> sections = summary_of(outcomes);
    const auto add = [&](std::vector<Section> more) {
        std::ranges::move(more, std::back_inserter(sections));
    };
    add(sections_of(shifts_of(study), outcomes));
    if (!study.manifest || study.compares || !study.what_ifs().empty()) {
        add(groups_of(outcomes, study.base().trace.has_accounts));
    }
    if (study.compares) {
        add(breakdown_of(outcomes));
    }
    return sections;
}

void print_passages(std::span<const Passage> passages) {
    for (const auto& [title, lines] : passages) {
        fmt::print("{}", title.empty() ? "" : fmt::format("\n{}\n", title));
        for (const std::string& line : lines) {
            fmt::print("{}{}\n", title.empty() ? "" : "  ", escape_terminal(line));
        }
    }
}

Status report(const Arguments& arguments, const Study& study) {
    if (const auto path = arguments.value("schedule")) {
        const Outcome& chosen = *study.find(study.base().policy);
        if (Status written = write_output(*path, schedule_csv(*chosen.workload, chosen.history));
            !written) {
            return written;
        }
    }
    const std::vector<Passage> passages = passages_of(study);
    const std::vector<Section> sections = sections_of(study);
    if (arguments.has("json")) {
        fmt::print("{}\n", replay_json(study));
    } else {
        print_passages(passages);
        fmt::print("{}", format_sections(sections, study.outcomes));
    }
    if (const auto path = arguments.value("html")) {
        const std::string name = study.manifest
                                     ? study.manifest->cluster
                                     : Path(arguments.operands.front()).filename().native();
        return write_output(*path, replay_page(name, passages, study.outcomes, sections));
    }
    return {};
}

Result<int> run_replay(const Arguments& arguments) {
    Study study;
    return check_output(arguments, "schedule")
        .and_then([&] { return check_output(arguments, "html"); })
        .and_then([&] { return prepare(study, arguments); })
        .and_then([&] { return simulate(study); })
        .and_then([&] { return report(arguments, study); })
        .map([] { return 0; });
}

const Registration registration({
    .name = "replay",
    .operands = "[TRACE]",
    .summary = "Show what Fathom would do with this cluster's last 30 days, an export or a trace",
    .flags = flags,
    .run = run_replay,
});

} // namespace
} // namespace fathom::cli

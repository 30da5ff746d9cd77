// sfathom replay: what each policy would have done with a history of jobs.
#include "common/escape.hpp"
#include "common/settings.hpp"
#include "common/text.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/replay/comparison.hpp"
#include "tools/sfathom/replay/json.hpp"
#include "tools/sfathom/replay/page.hpp"
#include "tools/sfathom/replay/trace_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

namespace fathom::cli {
namespace {

constexpr Flag flags[] = {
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

Result<select::PolicyOptions> options_of(const Arguments& arguments, const Settings& settings) {
    select::PolicyOptions options{.max_wait = settings.max_wait,
                                  .model =
                                      arguments.value("model").value_or(settings.model.native())};
    if (const auto max_wait = arguments.value("max-wait")) {
        options.max_wait = parse_duration(*max_wait);
        if (options.max_wait <= Seconds(0) || options.max_wait > select::no_limit) {
            return fail("--max-wait takes minutes or [D-]HH:MM:SS, above 0 and up to a year");
        }
    }
    return options;
}

bool compares(const Arguments& arguments) {
    return arguments.has("compare") || arguments.has("html");
}

// The first is the baseline.
std::vector<std::string> policies_to_run(const std::string& chosen, bool compare) {
    if (!compare) {
        return {chosen};
    }
    std::vector<std::string> names{"backfill", "easy"};
    const auto add = [&](std::string_view name) {
        if (std::ranges::count(names, name) == 0) {
            names.emplace_back(name);
        }
    };
    std::ranges::for_each(select::policy_kinds(), add, &select::PolicyKind::name);
    add(chosen);
    return names;
}

Result<std::vector<Outcome>> run_policies(const select::Workload& workload,
                                          const std::vector<std::string>& names,
                                          const select::PolicyOptions& options) {
    std::vector<std::future<Result<Outcome>>> runs;
    runs.reserve(names.size());
    for (const std::string& name : names) {
        runs.push_back(std::async(runs.empty() ? std::launch::deferred : std::launch::async, [&] {
            return outcome_of(workload, simulation::replay(workload, name, options), name);
        }));
    }
    std::vector<Outcome> outcomes;
    for (auto& run : runs) {
        auto outcome = run.get();
        if (!outcome) {
            return failure_of(outcome);
        }
        outcomes.push_back(std::move(*outcome));
    }
    return outcomes;
}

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

Status report(const Arguments& arguments, const select::Trace& trace,
              std::vector<Outcome> outcomes) {
    const select::Workload& workload = trace.workload;
    const bool compare = compares(arguments);
    if (compare && !trace.recorded_starts.empty()) {
        const simulation::History recorded{trace.recorded_starts};
        outcomes.push_back({"as recorded", recorded, figures_of(workload, recorded)});
    }
    std::vector<Section> sections = summary_of(workload, outcomes);
    std::ranges::move(groups_of(outcomes, trace.has_accounts), std::back_inserter(sections));
    if (compare) {
        std::ranges::move(breakdown_of(outcomes), std::back_inserter(sections));
    }
    if (arguments.has("json")) {
        fmt::print("{}\n", replay_json(trace, outcomes));
    } else {
        print_description(trace);
        fmt::print("{}", format_sections(sections, outcomes));
    }
    if (const auto path = arguments.value("html")) {
        const std::string name = Path(arguments.operands.front()).filename();
        return write_output(*path,
                            replay_page(name, describe(trace), workload, outcomes, sections));
    }
    return {};
}

Result<int> run_replay(const Arguments& arguments) {
    const auto trace = check_output(arguments, "schedule")
                           .and_then([&] { return check_output(arguments, "html"); })
                           .and_then([&] { return load_trace(arguments); });
    if (!trace) {
        return failure_of(trace);
    }
    const Settings settings = parse_settings(trace->workload.site.scheduler_parameters).settings;
    const auto options = options_of(arguments, settings);
    if (!options) {
        return failure_of(options);
    }
    const std::string chosen = lowercase(arguments.value("policy").value_or(settings.policy));
    auto outcomes =
        run_policies(trace->workload, policies_to_run(chosen, compares(arguments)), *options);
    if (!outcomes) {
        return failure_of(outcomes);
    }
    if (const auto path = arguments.value("schedule")) {
        const auto outcome = std::ranges::find(*outcomes, chosen, &Outcome::policy);
        const Status written = write_output(*path, schedule_csv(trace->workload, outcome->history));
        if (!written) {
            return failure_of(written);
        }
    }
    return report(arguments, *trace, std::move(*outcomes)).map([] { return 0; });
}

const Registration registration({
    .name = "replay",
    .operands = "TRACE",
    .summary = "Show what each policy would do with a history of jobs (sacct -P, SWF or CSV)",
    .flags = flags,
    .run = run_replay,
});

} // namespace
} // namespace fathom::cli

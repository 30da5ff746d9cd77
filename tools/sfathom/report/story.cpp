// One job in sentences, which the screen and the page both show.
#include "tools/sfathom/report/story.hpp"

#include "common/text.hpp"
#include "tools/sfathom/report/fields.hpp"
#include "tools/sfathom/report/times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fathom::report {
namespace {

using namespace std::chrono_literals;
using Paragraphs = std::vector<std::string>;

std::string joined(Paragraphs parts, std::string_view separator = ", ") {
    std::erase(parts, "");
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string labelled(std::string_view label, const std::string& text) {
    return text.empty() ? "" : std::string(label) + text;
}

std::string size_of(std::uint64_t bytes) {
    const auto megabytes = static_cast<double>(bytes) / (1 << 20);
    return megabytes < 1000 ? fmt::format("{:.3g} MiB", megabytes)
                            : fmt::format("{:.1f} GiB", megabytes / 1024);
}

std::string percent(RealSeconds part, RealSeconds whole) {
    return fmt::format("{:.0f}%", whole > RealSeconds() ? 100 * part / whole : 0);
}

void add_new(Paragraphs& paragraphs, const Paragraphs& more) {
    for (const std::string& paragraph : more) {
        if (std::ranges::find(paragraphs, paragraph) == paragraphs.end()) {
            paragraphs.push_back(paragraph);
        }
    }
}

std::string outcome_of(const JobRecord& record) {
    const std::string code = text_of((*find_field("ExitCode"))->get({record}));
    return record.facts.state + (record.facts.wait_status > 0 ? ", exit code " + code : "");
}

std::string reason_for(const WaitSpell& spell) {
    const std::string& reason = spell.reason;
    const std::string length = format_span(spell.length);
    if (reason == "Priority") {
        return length + " behind other jobs";
    }
    if (reason == "Unknown") {
        return length + " while the planner was not running";
    }
    // Resources are spelled in lower case, and Slurm's own reasons are not.
    return length +
           (lowercase(reason.substr(0, 1)) == reason.substr(0, 1) ? " for " : " held by ") + reason;
}

std::string passes_story(const Passes& passes) {
    const auto part = [](std::uint32_t count, std::string_view rule) {
        return count > 0 ? fmt::format("{} {}", count, rule) : "";
    };
    const std::uint32_t all = passes.by_priority + passes.by_plan + passes.by_backfill;
    return all == 0 ? ""
                    : fmt::format(" {} started before it: {}.", counted(all, "later job"),
                                  joined({part(passes.by_priority, "by a higher priority in Slurm"),
                                          part(passes.by_plan, "by Fathom's order"),
                                          part(passes.by_backfill, "by backfill into a gap")}));
}

Paragraphs wait_story(const JobRecord& record) {
    const JobFacts& job = record.facts;
    const Seconds queued = elapsed(job.submit, job.start ? job.start : job.end, {});
    if (!record.from_controller) {
        return {"Unknown, since Fathom's select plugin has said nothing of this job."};
    }
    if (queued == 0s && job.has_run()) {
        return {"Not at all."};
    }
    const ScheduleNote note = record.schedule.value_or(ScheduleNote());
    Paragraphs reasons;
    for (const WaitSpell& spell :
         std::span(note.waits).first(std::min<std::size_t>(note.waits.size(), 4))) {
        reasons.push_back(reason_for(spell));
    }
    std::string text = format_span(queued) + (job.start || job.end ? "" : " so far");
    if (const Seconds eligible = wait_of(job).value_or(0s); queued - eligible > 1s) {
        text += fmt::format(" ({} of it eligible)", format_span(eligible));
    }
    text += labelled(": ", joined(reasons)) + "." + passes_story(note.passes);
    if (note.mode == "advise" && note.advised_start && job.start &&
        *job.start - *note.advised_start > 1min) {
        text += fmt::format(" With fathom_mode=on, the plan had it start {} earlier.",
                            format_span(*job.start - *note.advised_start));
    }
    return {text};
}

Paragraphs run_story(const JobFacts& job) {
    if (!job.has_run()) {
        return {};
    }
    return {fmt::format("{}{} from {}, on {} of {}.",
                        format_span(elapsed(job.start, job.end, job.suspended)),
                        job.time_limit ? " of " + format_span(*job.time_limit) : "",
                        format_time(*job.start), counted(job.cpu_count, "CPU"), job.node_list)};
}

Paragraphs shmem_story(std::span<const StepRecord> steps) {
    Paragraphs paragraphs;
    for (const StepRecord& step : steps) {
        if (!step.shmem || step.shmem->implementation.empty()) {
            continue;
        }
        const ShmemUse& use = *step.shmem;
        const auto operations = static_cast<double>(use.direct_operations + use.network_operations);
        paragraphs.push_back(
            fmt::format("Step {}: {}.", step_label(step.facts.step_id),
                        joined({fmt::format("{} on {}", counted(use.pes, "PE"), use.implementation),
                                fmt::format("{} for {} in a PE", counted(use.contexts, "context"),
                                            counted(use.threads, "thread")),
                                labelled("direct access: ", use.direct) +
                                    (use.direct_operations > 0
                                         ? fmt::format(" ({:.0f}% of operations)",
                                                       100 * use.direct_operations / operations)
                                         : ""),
                                use.heap_bytes > 0 ? "heap of " + size_of(use.heap_bytes) : ""})));
        add_new(paragraphs, use.notes);
    }
    return paragraphs;
}

Paragraphs board_story(const JobRecord& record) {
    Paragraphs paragraphs;
    for (const FpgaUse& use : boards_by_node(record)) {
        paragraphs.push_back(fmt::format(
            "{} of {} slots of {} on {}: {}.", use.slots, use.board_slots, use.board, use.node,
            joined(
                {fmt::format("busy {} and waiting {} of {}", percent(use.busy, use.held),
                             percent(use.waited, use.held), format_span(use.held)),
                 use.borrowed > 100ms ? format_span(use.borrowed) + " borrowed" : "",
                 fmt::format("{} of {} memory", size_of(use.peak_memory_bytes),
                             size_of(use.memory_quota_bytes)),
                 counted(use.reloads, "reload"),
                 use.energy_joules ? fmt::format("{:.3g} Wh", *use.energy_joules / 3600) : ""})));
    }
    return paragraphs;
}

Paragraphs advice_on_request(const JobRecord& record) {
    const JobFacts& job = record.facts;
    const Seconds ran = elapsed(job.start, job.end, job.suspended);
    Paragraphs advice;
    if (job.state == "TIMEOUT") {
        advice.emplace_back("The job reached its time limit: raise --time.");
    } else if (job.state == "OUT_OF_MEMORY") {
        advice.emplace_back("The job ran out of memory: raise --mem or --mem-per-cpu.");
    } else if (job.state == "COMPLETED" && wait_of(job) > 1min &&
               job.time_limit > 4 * ran + 10min) {
        advice.push_back(fmt::format(
            "The job used {} of its time limit. With --time={} it fits more gaps in the schedule.",
            percent(ran, *job.time_limit),
            format_duration(std::chrono::ceil<std::chrono::minutes>(ran * 3 / 2 + 5min))));
    }
    const auto is_parallel = [](const StepRecord& step) { return step.facts.task_count > 1; };
    const auto was_measured = [](const StepRecord& step) { return step.progress.wants_profiles; };
    if (ran > 1min && std::ranges::any_of(record.steps, is_parallel) &&
        std::ranges::none_of(record.steps, was_measured)) {
        advice.emplace_back("To see where an MPI or OpenSHMEM program loses time, add --variance.");
    }
    return advice;
}

// The costliest first. Steps that were not profiled matter only where none was.
std::vector<const StepRecord*> variance_steps(std::span<const StepRecord> steps) {
    const bool any_profiled = std::ranges::any_of(steps, is_profiled);
    std::vector<const StepRecord*> chosen;
    for (const StepRecord& step : steps) {
        const bool is_idle_script =
            step.facts.step_id == batch_step && (any_profiled || steps.size() > 1);
        if (is_profiled(step) || (step.variance && !is_idle_script)) {
            chosen.push_back(&step);
        }
    }
    std::ranges::stable_sort(chosen, std::greater(), [](const StepRecord* step) {
        return std::pair(is_profiled(*step), step->variance->lost);
    });
    return chosen;
}

} // namespace

Story story_of(const JobRecord& record, std::optional<std::uint32_t> step_id) {
    const JobFacts& job = record.facts;
    std::span<const StepRecord> steps = record.steps;
    if (step_id) {
        const auto step = std::ranges::find(
            steps, *step_id, [](const StepRecord& other) { return other.facts.step_id; });
        steps = {step, step == steps.end() ? step : step + 1};
    }
    Story story{.title = fmt::format("Job {}  {}", job_label(job), job.name),
                .outcome = outcome_of(record),
                .steps = variance_steps(steps)};
    story.opening = {
        {"User",
         {joined({job.user, labelled("account ", job.account),
                  labelled("partition ", job.partition),
                  job.key.restarts > 0 ? "after " + counted(job.key.restarts, "requeue") : ""})}},
        {"Waited", wait_story(record)},
        {job.end ? "Ran" : "Running", run_story(job)}};

    Paragraphs advice;
    for (const StepRecord* step : story.steps) {
        add_new(advice, step->variance->advice);
    }
    for (const StepRecord& step : steps) {
        add_new(advice, step.shmem ? step.shmem->advice : Paragraphs());
    }
    add_new(advice, board_use_of(record).value_or(FpgaUse()).advice);
    add_new(advice, advice_on_request(record));
    story.closing = {
        {"SHMEM", shmem_story(steps)}, {"FPGA", board_story(record)}, {"Advice", advice}};
    for (std::vector<Topic>* topics : {&story.opening, &story.closing}) {
        std::erase_if(*topics, [](const Topic& topic) { return topic.paragraphs.empty(); });
    }
    return story;
}

std::string ranks_between(std::uint32_t first, std::uint32_t last) {
    return first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
}

std::string period_of(const SlowRegion& region) {
    if (region.end < 100s) {
        return fmt::format("{:.1f}-{:.1f} s", region.begin.count(), region.end.count());
    }
    return format_duration(std::chrono::floor<Seconds>(region.begin)) + "-" +
           format_duration(std::chrono::ceil<Seconds>(region.end));
}

std::string cost_of(RealSeconds lost, const VarianceReport& report) {
    return format_span(lost / std::max(report.ranks, 1U));
}

std::string evidence_of(const SlowRegion& region) {
    if (region.cause == "network") {
        return joined({region.evidence, labelled("at ", region.call_site)}, "; ");
    }
    const std::string culprit =
        joined({fmt::format("rank {}", region.culprit_rank) + labelled(" on ", region.node),
                region.place});
    return joined({culprit + labelled(": ", region.evidence), labelled("at ", region.call_site)},
                  "; ");
}

std::string coverage_of(const VarianceReport& report) {
    return fmt::format("{} of the time could be judged{}.",
                       percent(report.covered, report.observed), labelled(", from ", report.tier));
}

std::size_t rows_of(const HeatMap& map) {
    return map.columns > 0 ? map.cells.size() / map.columns : 0;
}

} // namespace fathom::report

// Which run of a job a piece belongs to.
#include "common/record/runs.hpp"

#include "common/record/merge.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fathom {
namespace {

using namespace std::chrono_literals;

// For clocks that differ between hosts, and steps that start as their job is cancelled.
constexpr Seconds clock_slack = 5min;

// Without slurmctld's word, an allocation can lie idle for this long and still be the same run.
constexpr Seconds longest_idle = 24h;

// Whether the run already has a step of this number that started at another time.
bool contradicts(const JobRecord& run, const Piece& piece) {
    if (piece.step) {
        const StepRecord* known = find_step(run, piece.step->step_id);
        return known && known->progress.controller_started && run.facts.end &&
               piece.time > *run.facts.end && known->facts.start != piece.time;
    }
    if (!piece.node_step || piece.node_step->place.node_index != 0) {
        return false;
    }
    const StepRecord* known = find_step(run, piece.node_step->facts.step_id);
    return known && known->progress.first_node_start.value_or(piece.time) != piece.time;
}

// The latest of the run's times. If the clock was set back, that is not its end.
Timestamp latest_of(const JobRecord& run, Timestamp end) {
    for (const StepRecord& step : run.steps) {
        end = std::max({end, step.facts.start, step.facts.end.value_or(end)});
    }
    return std::max(end, run.facts.start.value_or(end));
}

Seconds distance_from(const JobFacts& job, Timestamp last, Timestamp time) {
    const Timestamp begin = job.start.value_or(job.eligible.value_or(job.submit));
    return std::max({0s, begin - time, time > last ? time - last : 0s});
}

// From slurmctld's word on a run, to one that only steps have told of.
std::optional<Seconds> distance_of_facts(const JobRecord& run, const JobFacts& told) {
    // Word that the job is pending can come after its steps, when the controller's pieces wait.
    const bool never_ran = told.end && !told.has_run();
    if (never_ran || (run.facts.end && latest_of(run, *run.facts.end) < told.submit)) {
        return std::nullopt;
    }
    const Timestamp last = told.end ? std::max(*told.end, *told.start) : Timestamp::max();
    Seconds least = distance_from(told, last, run.facts.submit);
    for (const StepRecord& step : run.steps) {
        least = std::min(least, distance_from(told, last, step.facts.start));
    }
    return least <= clock_slack ? std::optional(least) : std::nullopt;
}

// How far the piece's time lies outside the run, if the piece can belong to it at all. SPANK does
// not tell a node how often the job was requeued, so times decide.
std::optional<Seconds> distance(const JobRecord& run, const Piece& piece) {
    const JobFacts& job = run.facts;
    const auto submit = piece.facts ? piece.facts->submit : piece.submit;
    if (run.from_controller && submit == job.submit) {
        return -1s;
    }
    if (piece.facts) {
        return run.from_controller ? std::nullopt : distance_of_facts(run, *piece.facts);
    }
    if ((run.from_controller && job.end && !job.has_run()) || contradicts(run, piece)) {
        return std::nullopt;
    }
    const Timestamp last = job.end ? latest_of(run, *job.end) : Timestamp::max();
    const Seconds outside = distance_from(job, last, piece.time);
    if (!run.from_controller) {
        return outside <= longest_idle ? std::optional(outside) : std::nullopt;
    }
    // slurmctld tells of runs in their order. So a piece from before all that it has told of is not
    // of an earlier run, but of a clock that was set back. A later one may be of the next run.
    return piece.time <= last || outside <= clock_slack ? std::optional(outside) : std::nullopt;
}

} // namespace

JobRecord* run_of(const Piece& piece, std::span<JobRecord* const> runs) {
    JobRecord* nearest = nullptr;
    std::tuple<Seconds, bool, Seconds> least;
    for (JobRecord* run : runs) {
        const auto apart = distance(*run, piece);
        // In a tie, a run that has started goes before one that waits, and then the later one.
        const std::tuple rank(apart.value_or(0s), !run->facts.start,
                              piece.time - run->facts.submit);
        if (apart && (nearest == nullptr || rank < least)) {
            nearest = run;
            least = rank;
        }
    }
    return nearest;
}

JobRecord new_run(const Piece& piece) {
    const RunKey& key = piece.job;
    JobRecord record{.facts = {.key = key, .submit = piece.time}};
    record.name = fmt::format("{}-{}-{}-{}{}", key.job_id, key.restarts, key.uid,
                              piece.facts ? "s" : "n", piece.time.time_since_epoch().count());
    return record;
}

JobRecord* mark_requeued(const JobFacts& later, std::span<JobRecord* const> runs) {
    JobRecord* before = nullptr;
    for (JobRecord* run : runs) {
        if (run->facts.submit < later.submit &&
            (!before || run->facts.submit > before->facts.submit)) {
            before = run;
        }
    }
    if (before == nullptr || before->facts.key.restarts + 1 != later.key.restarts ||
        (before->facts.state != "COMPLETED" && before->facts.state != "FAILED")) {
        return nullptr;
    }
    before->facts.state = "REQUEUED";
    return before;
}

} // namespace fathom

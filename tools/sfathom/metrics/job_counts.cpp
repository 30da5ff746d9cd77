#include "tools/sfathom/metrics/job_counts.hpp"

#include "common/record/digest.hpp"

#include <algorithm>

namespace fathom::metrics {
namespace {

constexpr double hour = 3600;
constexpr double time_bounds[] = {10,       60,       300,       900,       hour,      2 * hour,
                                  4 * hour, 8 * hour, 24 * hour, 72 * hour, 168 * hour};
constexpr double ratio_bounds[] = {0.1, 0.25, 0.5, 0.8, 1.25, 2, 4, 10, 100};

// The runtime of a job that fails at once says little of a forecast.
constexpr Seconds shortest_runtime{10};

} // namespace

JobCounts::JobCounts(Timestamp since)
    : since_(since), runtime_ratios_(ratio_bounds), start_errors_(time_bounds) {}

void JobCounts::add(const JobRecord& record) {
    const JobFacts& job = record.facts;
    if (!record.from_controller || !job.has_run()) {
        return;
    }
    // An earlier job keeps its partition's counts in sight, at 0.
    Histogram& waits = waits_.try_emplace(job.partition, time_bounds).first->second;
    if (const auto wait = wait_of(job); wait && job.start >= since_) {
        waits.observe(RealSeconds(*wait).count());
    }
    // The record has its note only from the job's end.
    if (record.schedule && job.end >= since_) {
        add_forecasts(job, *record.schedule);
        passes_["priority"] += record.schedule->passes.by_priority;
        passes_["plan"] += record.schedule->passes.by_plan;
        passes_["backfill"] += record.schedule->passes.by_backfill;
    }
}

void JobCounts::add_forecasts(const JobFacts& job, const ScheduleNote& note) {
    if (!job.start || !job.end) {
        return;
    }
    if (note.predicted_runtime) {
        const Seconds runtime = *job.end - *job.start - job.suspended;
        runtime_ratios_.observe(RealSeconds(std::max(*note.predicted_runtime, shortest_runtime)) /
                                std::max(runtime, shortest_runtime));
    }
    if (note.expected_start) {
        start_errors_.observe(abs(RealSeconds(*job.start - *note.expected_start)).count());
    }
    if (note.expected_from && note.expected_by) {
        ++starts_[job.start < note.expected_from
                      ? "early"
                      : (job.start > note.expected_by ? "late" : "within")];
    }
}

void JobCounts::expose(Exposition& exposition) const {
    for (const auto& [partition, waits] : waits_) {
        exposition.add("job_wait_seconds", "How long the jobs that started had been eligible.",
                       waits, label("partition", partition));
    }
    exposition.add("runtime_forecast_ratio",
                   "The predicted runtime of ended jobs over the real one.", runtime_ratios_);
    exposition.add("start_forecast_error_seconds",
                   "How far the start of ended jobs was from the first that was expected.",
                   start_errors_);
    for (const auto& [outcome, count] : starts_) {
        exposition.add("start_forecasts_total",
                       "Ended jobs, by their start against its first likely range.", count,
                       label("outcome", outcome));
    }
    for (const auto& [rule, count] : passes_) {
        exposition.add("job_passes_total",
                       "How often ended jobs had been passed by later ones, by rule.", count,
                       label("rule", rule));
    }
}

} // namespace fathom::metrics

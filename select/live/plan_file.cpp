// The planner's dated account of its last pass, as JSON.
#include "select/live/plan_file.hpp"

#include "common/json.hpp"

#include <array>

namespace fathom::live {

FATHOM_FIELDS(PlannedResource, it.name, it.partition, it.capacity, it.free, it.wanted, it.weight)
FATHOM_FIELDS(Advice, it.change, it.setting, it.amount, it.gain, it.until, it.like_jobs,
              it.longest_like)
FATHOM_FIELDS(Expectation, it.start, it.from, it.by, it.fits_nowhere, it.barrier, it.barrier_start,
              it.barrier_end, it.advised, it.advice)
FATHOM_FIELDS(Caption, it.whole_id, it.label, it.name, it.user, it.account, it.partition, it.qos)
FATHOM_FIELDS(PlannedJob, it.id, it.user, it.rank, it.stock_rank, it.intent, it.runtime,
              it.waits_for, it.is_too_large, it.overdue, it.share_used, it.caption, it.expectation)
FATHOM_FIELDS(Plan, it.date, it.slurm_release, it.mode, it.policy, it.problem, it.private_jobs,
              it.has_stopped, it.pending, it.eligible, it.running, it.lifted, it.lifted_starts,
              it.locks_held, it.decision_time, it.newest_job, it.resources, it.jobs)

constexpr JsonFormat plan_format{"fathom-plan", 2};

std::string_view name_of(Intent intent) {
    constexpr std::array<std::string_view, 3> names{"start", "reserve", "wait"};
    const auto index = static_cast<std::size_t>(intent);
    return index < names.size() ? names[index] : "";
}

std::string_view name_of(Change change) {
    constexpr std::array<std::string_view, 5> names{"limit", "memory", "memory_per_cpu", "nodes",
                                                    "partition"};
    const auto index = static_cast<std::size_t>(change);
    return index < names.size() ? names[index] : "";
}

std::uint64_t request_of(const JobView& job, std::span<const Use> request) {
    std::uint64_t sum = job.submit.time_since_epoch().count();
    const auto mix = [&](std::uint64_t value) { sum = (sum + 1) * 0x100000001b3 ^ value; };
    mix(job.limit.count());
    mix(job.partition);
    mix(job.terms.qos);
    // A job comes to its limits and leaves them all the time.
    mix(job.obstacle.starts_with("Dependency") || job.obstacle.starts_with("JobHeld") ? 1 : 0);
    for (const Use& use : request) {
        mix(use.amount);
    }
    return sum;
}

std::string format_plan(const Plan& plan) {
    return plan_format.write(plan);
}

Result<Plan> parse_plan(std::string_view text) {
    return plan_format.read<Plan>(text);
}

} // namespace fathom::live

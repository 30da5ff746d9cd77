// The planner's dated account of its last pass, as JSON.
#include "select/live/plan_file.hpp"

#include "common/json.hpp"

#include <array>

namespace fathom::live {

FATHOM_FIELDS(PlannedResource, it.name, it.partition, it.capacity, it.free, it.wanted, it.weight)
FATHOM_FIELDS(PlannedJob, it.id, it.user, it.rank, it.intent, it.start, it.runtime, it.waits_for)
FATHOM_FIELDS(Plan, it.date, it.slurm_release, it.mode, it.policy, it.problem, it.private_jobs,
              it.has_stopped, it.pending, it.eligible, it.running, it.lifted, it.lifted_starts,
              it.locks_held, it.decision_time, it.resources, it.jobs)

constexpr JsonFormat plan_format{"fathom-plan", 2};

std::string_view name_of(Intent intent) {
    constexpr std::array<std::string_view, 3> names{"start", "reserve", "wait"};
    const auto index = static_cast<std::size_t>(intent);
    return index < names.size() ? names[index] : "";
}

std::string format_plan(const Plan& plan) {
    return plan_format.write(plan);
}

Result<Plan> parse_plan(std::string_view text) {
    return plan_format.read<Plan>(text);
}

} // namespace fathom::live

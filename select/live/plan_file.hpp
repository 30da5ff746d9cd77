// The planner's dated account of its last pass, for sfathom queue, check and metrics.
#pragma once

#include "common/error.hpp"
#include "common/settings.hpp"

#include <optional>
#include <string>
#include <vector>

namespace fathom::live {

struct PlannedResource {
    std::string name;      // "cpu", "gres/gpu", "license/power"
    std::string partition; // empty: the whole cluster's
    std::int64_t capacity = 0;
    std::int64_t free = 0;
    std::int64_t wanted = 0; // by the eligible jobs
    double weight = 0;       // its part of all running and queued work; they sum to 1
};

enum class Intent { start, reserve, wait };
std::string_view name_of(Intent intent);

// An eligible job. An array or a heterogeneous job is one.
struct PlannedJob {
    std::uint32_t id = 0;
    std::uint32_t user = 0;
    std::uint32_t rank = 0; // from 1
    Intent intent{};
    std::optional<Timestamp> start;
    Seconds runtime{};
    std::string waits_for; // a resource's name, "placement" or "Priority"
};

struct Plan {
    Timestamp date;
    std::string slurm_release;
    std::string mode;
    std::string policy;
    std::string problem;       // why the planner leaves scheduling to stock Slurm, if it does
    bool private_jobs = false; // PrivateData=jobs
    bool has_stopped = false;  // this is the last, from a slurmctld that shut down

    std::int64_t pending = 0; // jobs and array tasks
    std::int64_t eligible = 0;
    std::int64_t running = 0;
    std::int64_t lifted = 0;        // jobs that have a lift now
    std::int64_t lifted_starts = 0; // jobs that started with one, since slurmctld was configured
    std::chrono::microseconds locks_held{};
    std::chrono::microseconds decision_time{};

    std::vector<PlannedResource> resources;
    std::vector<PlannedJob> jobs;

    // The planner dates a new one every few seconds, in every mode.
    [[nodiscard]] bool is_current(Timestamp now) const { return now - date < Seconds(60); }
};

// Enough for two million jobs.
inline constexpr std::size_t plan_size_limit = std::size_t{256} << 20U;

std::string format_plan(const Plan& plan);
Result<Plan> parse_plan(std::string_view text);

} // namespace fathom::live

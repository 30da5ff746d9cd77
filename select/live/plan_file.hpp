// The planner's dated account of its last pass, for sfathom queue, check and metrics.
#pragma once

#include "common/error.hpp"
#include "common/settings.hpp"
#include "select/live/view.hpp"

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

enum class Change { limit, memory, memory_per_cpu, nodes, partition };
std::string_view name_of(Change change);

// One way to start a job sooner.
struct Advice {
    Change change{};
    std::string setting;     // for scontrol update
    std::int64_t amount = 0; // in seconds, MiB or nodes
    Seconds gain{};
    std::optional<Timestamp> until; // after this, it comes too late

    // Of the user's jobs like this one: how many have ended, and the most time that any has needed.
    std::uint32_t like_jobs = 0;
    Seconds longest_like{};
};

// What the forecast says of a job.
struct Expectation {
    std::optional<Timestamp> start;
    std::optional<Timestamp> from; // the likely range
    std::optional<Timestamp> by;
    bool fits_nowhere = false; // not even on the empty machine, with the nodes that are up

    // "maintenance" or "a reservation", if the job has to sit one out.
    std::string barrier;
    std::optional<Timestamp> barrier_start;
    std::optional<Timestamp> barrier_end;

    std::optional<Timestamp> advised; // when changes were last tried out
    std::vector<Advice> advice;       // the largest gain first
};

// A job as squeue would name it.
struct Caption {
    std::uint32_t whole_id = 0; // of its array or heterogeneous job
    std::string label;          // "7", "7_[1-9]" or "7+1"
    std::string name;
    std::string user;
    std::string account;
    std::string partition; // several have commas between them
    std::string qos;
};

// A pending job. An array's waiting tasks are one.
struct PlannedJob {
    std::uint32_t id = 0;
    std::uint32_t user = 0;
    std::uint32_t rank = 0; // from 1; 0: it is not eligible, or not the first component
    std::uint32_t stock_rank = 0;
    Intent intent{};
    Seconds runtime{};         // 0: it is not eligible
    std::string waits_for;     // a resource's name, "placement", "Priority", or Slurm's reason
    bool is_too_large = false; // more of that than is up

    std::optional<Timestamp> overdue; // from then on it goes first in its tier
    std::optional<double> share_used; // by its account, as a multiple of that account's share

    Caption caption;
    Expectation expectation;

    std::uint64_t request = 0; // as request_of() has it; not in the file

    [[nodiscard]] bool is_eligible() const { return runtime > Seconds(0); }
};

// Changes with whatever would make a forecast for the job void.
std::uint64_t request_of(const JobView& job, std::span<const Use> request);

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

    std::uint32_t newest_job = 0; // one with a higher id has yet to be seen

    std::vector<PlannedResource> resources;
    std::vector<PlannedJob> jobs;

    // The planner dates a new one every few seconds, in every mode.
    [[nodiscard]] bool is_current(Timestamp now) const { return now - date < Seconds(60); }
};

// Enough for a million jobs.
inline constexpr std::size_t plan_size_limit = std::size_t{768} << 20U;

std::string format_plan(const Plan& plan);
Result<Plan> parse_plan(std::string_view text);

} // namespace fathom::live

// Replays a workload on a simulated Slurm, alone or with the planner.
#pragma once

#include "select/live/view.hpp"
#include "select/policy.hpp"
#include "select/workload.hpp"

#include <atomic>
#include <functional>

namespace fathom::simulation {

// When each job of the workload began its last run.
using Schedule = std::vector<Timestamp>;

// A run that preemption cut short. The job was requeued if its last run began later.
struct Preemption {
    select::JobId job = 0;
    Timestamp start;
    Timestamp end;
};

struct History {
    Schedule starts;
    std::vector<Preemption> preemptions;
};

// Stock Slurm.
Result<History> replay(const select::Workload& workload);

// The same, with a plugin that hears of all that happens.
class Plugin;
Result<History> replay(const select::Workload& workload, Plugin& plugin);

// The simulated time, for another thread to watch.
using Clock = std::atomic<Timestamp>;

// The site's priorities, but EASY in place of its schedulers: one reservation, at each event.
Result<History> replay_easy(const select::Workload& workload, Clock* clock = nullptr);

// By name: "backfill" for stock Slurm, "easy", or a policy for the planner.
Result<History> replay(const select::Workload& workload, std::string_view scheduler,
                       const select::PolicyOptions& options = {}, Clock* clock = nullptr);

// Sees each view that the planner is handed, with no lifts, and each decision, with its lifts.
using Watcher = std::function<void(const live::View&, const std::vector<live::Lift>* lifts)>;

// With Fathom's planner. The policy learns each job's runtime only when the job ends.
Result<History> replay(const select::Workload& workload, select::Policy& policy,
                       Watcher watcher = {});

// A time in which no job arrives, starts or ends.
struct Spell {
    Timestamp begin;
    Timestamp end;
    std::span<const select::RunningJob> running;
    std::span<const select::PastJob* const> waiting; // but for those at a limit or in a reservation
};

// Shows what would follow, until `end`, if the pass that is under way and all later ones were this
// policy's. That runs on a copy of Slurm, under a planner that has just been restarted.
using Brancher = std::function<void(select::Policy& policy, Timestamp end,
                                    const std::function<void(const Spell&)>& visit)>;

// Sets `brancher`, which the policy may call while it decides.
Result<History> replay_branching(const select::Workload& workload, select::Policy& policy,
                                 Brancher& brancher);

// Each of them fails if a job never starts. This tells why one would not, even on the empty
// machine, as a literal; it returns "" for a job that would. The workload needs no jobs yet, may
// gain constraints and associations between calls, and must outlive the function.
std::function<std::string_view(const select::PastJob&)>
make_admission(const select::Workload& workload);

} // namespace fathom::simulation

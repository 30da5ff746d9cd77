// A part's say in which nodes and devices a job gets. It applies in every fathom_mode.
#pragma once

#include "common/settings.hpp"
#include "plugins/slurm/select_calls.hpp"

#include <span>

namespace fathom::planner {

// Each function runs under slurmctld's job write lock, for every job.
struct AllocationHook {
    // slurm.conf was read, and the nodes may have changed.
    void (*configure)(const Settings&);

    // Takes the nodes out of test.nodes on which the job could never run.
    void (*mask_impossible)(const slurm::JobTest& test);

    // Stands in for `stock`, which it may call more than once, with other nodes in test.nodes.
    // Slurm may still refuse the job afterwards, for a limit or until a preemption is over.
    bool (*choose)(const slurm::JobTest& test, const std::function<bool()>& stock);
};

// Each hook's file defines one of these.
struct HookRegistration {
    explicit HookRegistration(const AllocationHook& hook);
};

std::span<const AllocationHook> allocation_hooks();

// Asks the stock plugin through each of these hooks.
bool choose_through(std::span<const AllocationHook> hooks, const slurm::JobTest& test,
                    const std::function<bool()>& stock);

} // namespace fathom::planner

// A part's say in which nodes and devices a job gets. It applies in every fathom_mode.
#pragma once

#include "common/settings.hpp"
#include "plugins/slurm/select_calls.hpp"

#include <span>

namespace fathom::planner {

// Each function runs under slurmctld's job write lock, for every job, and may be null.
struct AllocationHook {
    // slurm.conf was read, and the nodes may have changed.
    void (*configure)(const Settings&);

    // Before the stock plugin chooses: takes unsuitable nodes out of test.nodes.
    void (*mask)(const slurm::JobTest& test);

    // After the stock plugin has chosen test.nodes for a start. False leaves the job pending.
    // Slurm may still refuse the job afterwards, for a limit or until a preemption is over.
    bool (*pick)(const slurm::JobTest& test);
};

// Each hook's file defines one of these.
struct HookRegistration {
    explicit HookRegistration(const AllocationHook& hook);
};

std::span<const AllocationHook> allocation_hooks();

} // namespace fathom::planner

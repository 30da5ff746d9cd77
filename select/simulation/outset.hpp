// Lets the simulated Slurm go on from the state of a real one.
#pragma once

#include "select/simulation/nodes.hpp"
#include "select/simulation/replay.hpp"

namespace fathom::simulation {

// What a real Slurm knows of the jobs at a workload's first moment, beyond what a trace tells.
struct Outset {
    // What a job has beyond the site's own factors.
    struct Merit {
        live::Standing standing;
        std::uint32_t priority = 0; // if not 0, it starts out with just this
    };

    std::size_t jobs = 0;           // so many have been submitted, and are in any order
    std::vector<Parts> allocations; // of the first of them, which are running
    std::vector<Merit> merits;      // of every job, or of none
};

// With no policy, as stock Slurm. It asks after each moment whether to go on, and leaves the start
// of a job that it has not come to at the epoch.
class Controller;
History resume(const select::Workload& workload, const Outset& outset, select::Policy* policy,
               const std::function<bool(Controller&)>& goes_on);

} // namespace fathom::simulation

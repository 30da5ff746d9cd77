// What a decision means for each pending job: when it should start, and what it waits for.
#pragma once

#include "select/policy.hpp"

namespace fathom::select {

struct Prospect {
    std::optional<Timestamp> start;   // none: the machine as it is could never hold the job
    std::optional<ResourceId> scarce; // the last to come free; none: the job starts now
    Seconds runtime{};                // as the policy predicts it
};

// One prospect for each pending job, in the snapshot's order. The decision needs its whole order.
std::vector<Prospect> outlook(const Policy& policy, const Snapshot& snapshot,
                              const Decision& decision);

// MRSch's dynamic goal: each resource's part of all the work that is running or queued, where a
// job's work is its share of the resource times what is left of its limit. They sum to 1.
std::vector<double> resource_weights(const Snapshot& snapshot);

} // namespace fathom::select

// How much of the work in view falls on each resource.
#pragma once

#include "select/policy.hpp"

namespace fathom::select {

// MRSch's dynamic goal: each resource's part of all the work that is running or queued, where a
// job's work is its share of the resource times what is left of its limit. They sum to 1.
std::vector<double> resource_weights(const Snapshot& snapshot);

} // namespace fathom::select

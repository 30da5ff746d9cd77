// Why a step, or a part of it, was not profiled.
#pragma once

#include "common/spool/step_folder.hpp"
#include "spank/variance/analysis/job.hpp"

namespace fathom::variance {

// On the node: adds a reason for each obstacle that is noted in the folder, once the profile has
// its timelines. One without any is never left without a reason.
void add_reasons(const StepFolder& folder, NodeProfile& profile);

// A reason that holds on some of the job's nodes.
struct Reason {
    std::string text;
    std::string first_node; // empty if it is not a node's
    std::size_t node_count = 0;
};

// Each once.
std::vector<Reason> reasons_of(const Job& job);

} // namespace fathom::variance

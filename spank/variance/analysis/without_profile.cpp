// What a node sends of a step that it could not measure.
#include "spank/variance/analysis.hpp"
#include "spank/variance/analysis/profile.hpp"

namespace fathom::variance {

fathom::NodeProfile without_profile(const StepOnNode& step, const std::string& reason) {
    const NodeProfile profile{
        .node = step.node, .node_count = step.node_count, .reasons = {plain(reason)}};
    return {
        .node = step.node, .complete = true, .variance = step.wants_variance ? pack(profile) : ""};
}

} // namespace fathom::variance

// From the files that the probe left on each node to the step's report. Runs in fathomd.
#pragma once

#include "common/error.hpp"
#include "common/record/variance_report.hpp"
#include "common/spool/ended_programs.hpp"

#include <span>
#include <string>

namespace fathom::variance {

// On the node: reduces the file of each program that has ended, and removes it.
Status take_ended_programs(const StepFolder& folder, EndedPrograms& ended);

// What a node sends of a step that it could not measure. This alone may run in slurmstepd.
fathom::NodeProfile without_profile(const StepOnNode& step, const std::string& reason);

// On the node: checks the probe's files and packs them, with places and call sites resolved, into
// a versioned profile. A folder with nothing usable gives a profile that says why.
std::string collect_profile(const StepFolder& folder);

// On any host: the report for one step, from the profiles that have arrived.
VarianceReport analyse(std::span<const std::string> node_profiles);

} // namespace fathom::variance

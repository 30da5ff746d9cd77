// From the files that the probe left on each node to the step's report. Runs in fathomd.
#pragma once

#include "common/error.hpp"
#include "common/record/variance_report.hpp"
#include "common/spool/step_folder.hpp"

#include <span>
#include <string>

namespace fathom::variance {

// On the node: checks the probe's files and packs them, with places and call sites resolved, into
// a versioned profile. A folder with nothing usable gives a profile that says why.
std::string collect_profile(const StepFolder& folder);

// On any host: the report for one step, from the profiles that have arrived.
VarianceReport analyse(std::span<const std::string> node_profiles);

} // namespace fathom::variance

// Finds the function and source line of each call site in a step's recordings.
#pragma once

#include "common/files.hpp"

#include <string>

namespace fathom::variance {

// A line for each site that has a name: its address, a tab and the name. This opens whatever files
// the job named, so only the job's own user may call it.
std::string name_sites(const Path& step_folder);

} // namespace fathom::variance

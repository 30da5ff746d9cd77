// Slurm's short spelling of a list of nodes.
#pragma once

#include "common/error.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace fathom {

// The names in "node[01-03,7],login". Fails past a million names.
Result<std::vector<std::string>> expand_hostlist(std::string_view hostlist);

} // namespace fathom

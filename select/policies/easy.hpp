// The baseline: first come, first served, with EASY backfilling on time limits.
#pragma once

#include "select/policy.hpp"

namespace fathom::select {

Result<std::unique_ptr<Policy>> make_easy(const PolicyOptions& options);

} // namespace fathom::select

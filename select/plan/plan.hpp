// The default policy: short jobs first, by predicted runtime, with a bound on every wait.
#pragma once

#include "select/policy.hpp"

namespace fathom::select {

Result<std::unique_ptr<Policy>> make_plan(const PolicyOptions& options);

} // namespace fathom::select

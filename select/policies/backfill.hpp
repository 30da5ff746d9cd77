// A model of stock Slurm: sched/backfill, which reserves for every blocked job that it examines.
#pragma once

#include "select/policy.hpp"

namespace fathom::select {

Result<std::unique_ptr<Policy>> make_backfill(const PolicyOptions& options);

} // namespace fathom::select

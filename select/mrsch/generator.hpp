// Makes up workloads that have the traits of real ones, for training and for tests.
#pragma once

#include "select/workload.hpp"

namespace fathom::select {

// Each seed gives another site: from one to five resources, a load from 60% to 90% on the busiest,
// and users who submit runs of similar jobs, mostly by day, and overstate their time limits.
Workload generate_workload(std::uint64_t seed, std::size_t jobs);

} // namespace fathom::select

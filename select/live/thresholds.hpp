// Keeps lifts from earning a job what the site gives only from some priority on: a reservation,
// under bf_min_prio_reserve or MinPrioThreshold.
#pragma once

#include "select/live/view.hpp"

#include <functional>

namespace fathom::live {

// The lifts, the highest first, and lowered so that a job stays under a threshold that its stock
// priority has not reached. A job that was to follow one that is lowered still does, unless its
// stock priority is higher. 0 is no threshold.
std::vector<Lift>
below_thresholds(std::span<const Lift> lifts,
                 const std::function<std::uint32_t(std::uint32_t job_id)>& threshold_of);

} // namespace fathom::live

// Charges waiting to the slowdowns that caused it, and grows those into regions.
#pragma once

#include "common/record/variance_report.hpp"
#include "spank/variance/analysis/detection.hpp"

namespace fathom::variance {

void charge_waiting(const Job& job, std::span<Slowdown> slowdowns);

// Joins the slowdowns of neighbouring ranks that overlap in time and share a cause. The costliest
// region comes first.
std::vector<SlowRegion> grow_regions(const Job& job, std::span<const Slowdown> slowdowns);

} // namespace fathom::variance

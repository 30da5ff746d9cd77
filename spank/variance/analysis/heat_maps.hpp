// Normalised performance over ranks and time.
#pragma once

#include "common/record/variance_report.hpp"
#include "spank/variance/analysis/job.hpp"

namespace fathom::variance {

// One for each activity that the job spent time in.
std::vector<HeatMap> draw_heat_maps(const Job& job);

} // namespace fathom::variance

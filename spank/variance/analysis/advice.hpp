// What the user can do about a report, and what it could not see.
#pragma once

#include "common/record/variance_report.hpp"
#include "spank/variance/analysis/job.hpp"

namespace fathom::variance {

std::vector<std::string> advise(const Job& job, const VarianceReport& report);

} // namespace fathom::variance

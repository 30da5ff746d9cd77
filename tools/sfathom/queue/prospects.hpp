// A pending job in words: what it waits for, when it should start, and what would start it sooner.
#pragma once

#include "common/record/record.hpp"
#include "select/live/plan_file.hpp"
#include "tools/sfathom/report/story.hpp"

namespace fathom::queue {

bool is_over_share(const live::PlannedJob& job);

// For a column.
std::string short_reason(const live::PlannedJob& job, const live::Plan& plan);

// Asks sacct, if a smaller request would start it sooner.
std::vector<report::Topic> prospects_of(const live::PlannedJob& job, const JobFacts& facts,
                                        const live::Plan& plan);

} // namespace fathom::queue

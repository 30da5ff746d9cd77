// A pending job in words: what it waits for, when it should start, and what would start it sooner.
#pragma once

#include "select/live/plan_file.hpp"
#include "tools/sfathom/queue/memory_needs.hpp"
#include "tools/sfathom/report/story.hpp"

namespace fathom::queue {

bool is_over_share(const live::PlannedJob& job);

// For a column.
std::string short_reason(const live::PlannedJob& job, const live::Plan& plan);

// That which it is not too late for, with no gain beyond the wait that is left. Less memory
// is among it only with `needs` that allow it.
std::vector<live::Advice> timely_advice(const live::PlannedJob& job,
                                        const std::optional<MemoryNeeds>& needs = {});

std::string command_for(const live::PlannedJob& job, const live::Advice& advice);

// Asks sacct, if less memory would start it sooner.
std::vector<report::Topic> prospects_of(const live::PlannedJob& job, const JobFacts& facts,
                                        const live::Plan& plan);

} // namespace fathom::queue

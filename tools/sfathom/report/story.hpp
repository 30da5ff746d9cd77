// One job in sentences, which the screen and the page both show. Nothing here is escaped yet.
#pragma once

#include "tools/wording/wording.hpp"

namespace fathom::report {

struct Topic {
    std::string_view title;
    std::vector<std::string> paragraphs;
    std::vector<std::string> commands; // to type: one after each paragraph, or none
};

struct Story {
    std::string title;
    std::string outcome;
    std::vector<Topic> opening;           // who, where, the wait and the run
    std::vector<const StepRecord*> steps; // those with a variance report, the costliest first
    std::vector<Topic> closing;           // OpenSHMEM, boards and advice
};

// With a step, the story leaves the job's other steps out.
Story story_of(const JobRecord& record, std::optional<std::uint32_t> step_id);

// "17" or "16-31"
std::string ranks_between(std::uint32_t first, std::uint32_t last);

std::string period_of(const SlowRegion& region);

// What a loss that is summed over ranks added to the run.
std::string cost_of(RealSeconds lost, const VarianceReport& report);

// Who was at fault, where, and how that is known.
std::string evidence_of(const SlowRegion& region);

// How much of the time the analysis could judge, and from which signals.
std::string coverage_of(const VarianceReport& report);

std::size_t rows_of(const HeatMap& map);

} // namespace fathom::report

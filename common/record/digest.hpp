// What a record comes to: its ids as sacct spells them, and its steps summed up.
#pragma once

#include "common/record/record.hpp"

#include <span>

namespace fathom {

// "123", "123_4", "123_[5-9]" or "123+1".
std::string job_label(const JobFacts& job);

// "0", "batch", "extern" or "interactive".
std::string step_label(std::uint32_t step_id);

bool is_profiled(const StepRecord& step);

struct VarianceDigest {
    RealSeconds observed{};
    RealSeconds covered{};
    RealSeconds lost{};
    bool partial = false;
    const StepRecord* worst = nullptr; // the step that lost most, whose cause is the job's

    [[nodiscard]] double percent_of_observed(RealSeconds part) const;
};

// Nothing if no step was profiled.
std::optional<VarianceDigest> variance_of(std::span<const StepRecord> steps);

// The most that one PE used in any of the steps.
std::optional<std::uint32_t> contexts_of(std::span<const StepRecord> steps);

std::vector<FpgaUse> boards_by_node(const JobRecord& record);

// A job's boards added up. Nothing if it had none.
std::optional<FpgaUse> board_use_of(const JobRecord& record);

// From when the job was eligible until it started or was cancelled, or until now.
std::optional<Seconds> wait_of(const JobFacts& job);

// Until now, if it has not ended.
Seconds elapsed(std::optional<Timestamp> start, std::optional<Timestamp> end, Seconds suspended);

} // namespace fathom

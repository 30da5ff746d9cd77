// The scheduler's section of a job's record: why the job waited, and what the plan made of it.
#pragma once

#include "common/time.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fathom {

struct WaitSpell {
    std::string reason; // a resource ("cpu", "license/power") or Slurm's reason ("Dependency")
    Seconds length{};
};

// The jobs that were submitted later, could use the same nodes, and started while it was eligible.
struct Passes {
    std::uint32_t by_priority = 0; // stock Slurm ranked them higher
    std::uint32_t by_plan = 0;     // Fathom lifted them above it
    std::uint32_t by_backfill = 0; // they were ranked lower, and fitted where it did not
};

struct ScheduleNote {
    std::string mode;
    std::string policy;
    std::vector<WaitSpell> waits; // the longest first
    std::optional<Seconds> predicted_runtime;
    std::optional<Timestamp> advised_start; // when the policy first chose to start the job

    // The first forecast once it was eligible, and its likely range. None if it started before
    // that.
    std::optional<Timestamp> expected_start;
    std::optional<Timestamp> expected_from;
    std::optional<Timestamp> expected_by;

    Passes passes;
};

} // namespace fathom

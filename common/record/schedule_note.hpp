// The scheduler's section of a job's record: why the job waited, and what the plan made of it.
#pragma once

#include "common/time.hpp"

#include <optional>
#include <string>
#include <vector>

namespace fathom {

struct WaitSpell {
    std::string reason; // a resource ("cpu", "license/power") or Slurm's reason ("Dependency")
    Seconds length{};
};

struct ScheduleNote {
    std::string mode;
    std::string policy;
    std::vector<WaitSpell> waits; // the longest first
    std::optional<Seconds> predicted_runtime;
    std::optional<Timestamp> advised_start; // when the policy first chose to start the job
};

} // namespace fathom

// The host's spool: what plugins and the broker write for fathomd to ship. It is local and
// bounded, so nothing here waits for the store.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/record/record.hpp"
#include "common/settings.hpp"

#include <optional>

namespace fathom {

// From slurmctld, when a run of a job is queued, has started, or has ended.
Status spool_job(const Settings& settings, const JobFacts& job,
                 const std::optional<ScheduleNote>& schedule);

// From slurmctld, when a step has started or ended.
Status spool_step(const Settings& settings, const RunKey& job, const StepFacts& step);

// From the broker, when a tenant has left its board.
Status spool_board_use(const Settings& settings, const RunKey& job, const FpgaUse& use);

} // namespace fathom

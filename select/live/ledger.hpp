// The stock priorities of lifted jobs, on disk, for sites where Slurm would never recompute them:
// priority/basic, and PriorityFlags=INCR_ONLY. It is written before a job's first lift, so that
// the next slurmctld or sfathom reset can undo what a killed one left in Slurm's saved state.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"

#include <map>
#include <span>

namespace fathom::live {

// By job id.
using Ledger = std::map<std::uint32_t, std::uint32_t>;

Path ledger_path(const Path& state_folder);

// An empty ledger has no file.
Status write_ledger(const Path& state_folder, const Ledger& ledger);
Result<Ledger> read_ledger(const Path& state_folder);

// A job as an earlier slurmctld has saved it.
struct SavedJob {
    std::uint32_t id = 0;
    std::uint32_t array_id = 0;
    std::uint32_t priority = 0;
};

// The stock priorities of those that are lifted. `counts_down` is true of priority/basic.
Ledger lifted_among(std::span<const SavedJob> jobs, const Ledger& ledger, bool counts_down);

} // namespace fathom::live

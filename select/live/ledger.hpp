// The stock priorities of lifted jobs, on disk, for sites where Slurm would never recompute them:
// priority/basic, and PriorityFlags=INCR_ONLY. It is written before a job's first lift, so that
// the next slurmctld or sfathom reset can undo what a killed one left in Slurm's saved state.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"

#include <map>

namespace fathom::live {

// By job id.
using Ledger = std::map<std::uint32_t, std::uint32_t>;

Path ledger_path(const Path& state_folder);

// An empty ledger has no file.
Status write_ledger(const Path& state_folder, const Ledger& ledger);
Result<Ledger> read_ledger(const Path& state_folder);

} // namespace fathom::live

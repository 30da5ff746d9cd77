// Gathers the nodes' profiles of a step, which arrive one by one, and has them analysed together.
#pragma once

#include "common/store/merger.hpp"

namespace fathom {

// The step whose report takes in the profiles of `step_id`. Open MPI's mpirun keeps the first
// node's ranks in the script's step and starts the others through srun, so those join the script's.
std::uint32_t reporting_step(const JobRecord& record, std::uint32_t step_id);

// The profiles that wait for the step's report, as their nodes sent them.
Result<std::vector<NodeStep>> waiting_profiles(const Store& store, const JobRecord& record,
                                               const StepRecord& step, const Warn& warn);

// Adds `news` to the profiles that wait for the step's report, and makes that report anew. Gives
// the file in which they waited once it is spent, to be removed when the record is safe.
Result<std::optional<Path>> add_profiles(const Merger& merger, JobRecord& record,
                                         std::uint32_t step_id,
                                         std::span<const NodeStep* const> news);

// A program may end in good order when its job is cancelled or times out. Its profile is partial
// all the same.
void mark_cut_short(JobRecord& record);

} // namespace fathom

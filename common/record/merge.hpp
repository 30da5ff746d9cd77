// What a piece adds to its run's record. Merging a piece twice, or pieces in another order, gives
// the same record.
#pragma once

#include "common/record/piece.hpp"

namespace fathom {

// Everything but a node's profile, and a step's results.
void merge_piece(JobRecord& record, const Piece& piece);

// Says whether they took the place of the step's own, which they do if they are more complete.
bool merge_results(JobRecord& record, const StepResults& told);

const StepRecord* find_step(const JobRecord& record, std::uint32_t step_id);

// Adds the step if it is new.
StepRecord& step_of(JobRecord& record, std::uint32_t step_id);

// Whether the run has ended and nothing more is expected for it.
bool is_settled(const JobRecord& record, Timestamp time);

// Ends whatever the record still shows as running, since its end will not be heard of.
void close_run(JobRecord& record);

// sacct's state for a step that ended with this status.
std::string state_after(int wait_status);

} // namespace fathom

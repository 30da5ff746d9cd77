// Turns a decision into priorities that make Slurm's own schedulers carry it out.
//
// The main scheduler starts jobs from the top of the queue until one does not fit. So the chosen
// jobs go on top, where no reservation of the backfill scheduler stands in their way, and the
// policy's order follows. Nothing is ever refused, so a wrong plan cannot idle the machine.
#pragma once

#include "select/live/precedence.hpp"

namespace fathom::live {

// How many waiting jobs of a band are put in order, behind those that start.
inline constexpr std::size_t ordered_depth = 100;

// What a decision says of one candidate.
struct Verdict {
    std::uint32_t position = UINT32_MAX; // of its first task, in the policy's order
    std::uint32_t started = 0;           // tasks
    bool blocked = false;                // some task stays behind
    bool reserved = false;
};

// `owners` gives the candidate of each pending job of the snapshot.
std::vector<Verdict> verdicts_of(const select::Decision& decision,
                                 std::span<const std::uint32_t> owners,
                                 std::span<const Candidate> candidates);

// None where the stock order is the wanted one already.
std::vector<Lift> lifts_for(std::span<const Candidate> candidates,
                            std::span<const Verdict> verdicts, std::span<const Band> bands);

} // namespace fathom::live

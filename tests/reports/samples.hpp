// Made-up jobs, as the pieces that their hosts would send.
#pragma once

#include "common/store/merger.hpp"

namespace fathom::test {

// 2026-03-02T12:00:00 in UTC
inline constexpr Timestamp noon{Seconds(1'772'452'800)};

// One that was submitted then, waited a minute and ran for ten.
JobFacts sample_job(std::uint32_t job_id, std::uint32_t uid, Timestamp submit = noon);

StepFacts sample_step(const JobFacts& job, std::uint32_t step_id);

// From slurmctld.
Piece piece_of(const JobFacts& job);
Piece piece_of(const JobFacts& job, const StepFacts& step);

// From one node of the job's step 0, which is profiled and has ended.
Piece profile_piece(const JobFacts& job, std::uint32_t node, std::uint32_t nodes);

// With a slow rank, a slow node and, in a large job, a slow network.
VarianceReport sample_report(std::uint32_t ranks);

// Its analysis gives sample_report() of as many ranks as it has profiles.
Merger sample_merger(const Store& store, Warn warn);

// Throws the error, if there is one.
void must(const Status& status);

void deliver(const Store& store, std::span<const Piece> pieces);

} // namespace fathom::test

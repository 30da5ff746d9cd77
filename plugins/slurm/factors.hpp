// What a job's stock priority is made of. Needs a lock.
#pragma once

#include "plugins/slurm/records.hpp"
#include "select/live/view.hpp"

#include <optional>

namespace fathom::slurm {

bool is_multifactor();
bool only_increases(); // PriorityFlags=INCR_ONLY

// The priority as priority/multifactor last computed it, if it has.
std::optional<std::uint32_t> sum_of_factors(const job_record& job);

// The part of fair share in the weights of age, size and fair share.
double share_weight();

// From 0 to 1, as it last went into the job's priority, if it has.
std::optional<double> fair_share_factor(const job_record& job);

// Needs the accounting cache's lock too.
live::Standing standing_of(const job_record& job, const SlurmPartition& partition);

// Of a job with a priority for each of several QOS: the highest, in its `index`th partition.
std::optional<std::uint32_t> highest_of_several_qos(const job_record& job, std::size_t index);

// Whether a lift of the job could be taken back, and would mean nothing but its order.
bool is_liftable(const job_record& job);

} // namespace fathom::slurm

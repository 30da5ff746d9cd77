// What a job's stock priority is made of. Needs a lock.
#pragma once

#include "select/live/view.hpp"

#include <optional>
#include <unordered_map>

struct job_record;

namespace fathom::slurm {

bool is_multifactor();
bool only_increases(); // PriorityFlags=INCR_ONLY

// The priority as priority/multifactor last computed it, if it has.
std::optional<std::uint32_t> sum_of_factors(const job_record& job);

// Serves one reading of the queue, and needs the accounting cache's lock too.
class FactorReader {
public:
    // Sets the view's standing, fair_share, over_share and pinned.
    void read(const job_record& job, std::uint16_t partition_factor, double normal_partition_factor,
              live::JobView& view);

private:
    bool multifactor_ = is_multifactor();
    std::unordered_map<const void*, bool> over_share_; // by association
};

} // namespace fathom::slurm

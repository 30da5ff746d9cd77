// What the user's jobs like a pending one have needed, from sacct. The planner remembers too few
// of them, and neither their memory nor how they ended.
#pragma once

#include "common/record/record.hpp"
#include "select/live/plan_file.hpp"

namespace fathom::queue {

// The most of any, in bytes.
struct MemoryNeeds {
    std::uint64_t each_node = 0;
    std::uint64_t each_cpu = 0;
    std::uint64_t in_all = 0;
};

struct LikeJobs {
    std::uint32_t completed = 0;
    Seconds longest{}; // however it ended, as if on this job's CPUs

    // None if one is still running, ran out of memory or was not measured.
    std::optional<MemoryNeeds> memory;
};

// None are known where sacct does not answer.
LikeJobs like_jobs_of(const JobFacts& job);

// For each node or CPU, as the advice counts it, if the job follows that.
std::optional<std::uint64_t> memory_needed(const LikeJobs& likes, const JobFacts& job,
                                           const live::Advice& advice);

// Whether it leaves the job enough.
bool is_borne_out(const LikeJobs& likes, const JobFacts& job, const live::Advice& advice);

} // namespace fathom::queue

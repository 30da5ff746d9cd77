// Notices each run of a job that ends, once.
#pragma once

#include "common/record/record.hpp"

#include <mutex>
#include <unordered_set>
#include <vector>

struct job_record;

namespace fathom::slurm {

class Endings {
public:
    // From on_job_end. A requeued job soon forgets its run, so the facts are taken at once.
    void note(const job_record& job);

    // Finds the jobs that ended without running, of which Slurm tells the select plugin nothing,
    // and those that ended just before a restart. Needs a lock.
    void sweep();

    // Those that were noticed since the last call.
    std::vector<JobFacts> take();

private:
    std::mutex mutex_;
    std::vector<JobFacts> ended_;
    std::unordered_set<std::uint64_t> noted_; // the runs that slurmctld still lists
};

} // namespace fathom::slurm

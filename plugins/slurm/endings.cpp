// Notices each run of a job that ends, once.
#include "plugins/slurm/endings.hpp"

#include "plugins/slurm/job_facts.hpp"

#include <utility>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

std::uint64_t run_of(const job_record& job) {
    return (std::uint64_t{job.job_id} << 32U) | job.restart_cnt;
}

} // namespace

void Endings::note(const job_record& job) {
    const std::scoped_lock lock(mutex_);
    ended_.push_back(facts_of(job));
    if (!IS_JOB_PENDING((&job))) {
        noted_.insert(run_of(job));
    }
}

void Endings::sweep() {
    const std::scoped_lock lock(mutex_);
    std::unordered_set<std::uint64_t> listed;
    listed.reserve(noted_.size());
    for_each<job_record>(job_list, [&](const job_record& job) {
        if (!IS_JOB_FINISHED((&job)) || IS_JOB_REVOKED((&job))) {
            return;
        }
        if (auto known = noted_.extract(run_of(job))) {
            listed.insert(std::move(known));
        } else {
            ended_.push_back(facts_of(job));
            listed.insert(run_of(job));
        }
    });
    noted_ = std::move(listed);
}

std::vector<JobFacts> Endings::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(ended_, {});
}

} // namespace fathom::slurm

// Lifts the priorities of pending jobs, and puts Slurm's own back. Slurm's job lock guards it.
//
// Only the priority itself changes, and no factor of it: a site's own site factor is left alone,
// and whenever priority/multifactor recomputes a job, the lift is gone without trace.
#pragma once

#include "plugins/slurm/lifted_job.hpp"
#include "plugins/slurm/top_jobs.hpp"
#include "select/live/ledger.hpp"
#include "select/live/view.hpp"

#include <unordered_map>
#include <unordered_set>

struct job_record;

namespace fathom::slurm {

class Priorities {
public:
    // Whether Slurm would keep a lift for ever, so that it belongs in the ledger.
    static bool are_sticky();

    // Reading the queue, under the read lock: begin(), and then stock_of() for each pending job
    // that is new or that has_lifted(), at least.
    void begin();
    // It is also true of a job that a request has changed.
    [[nodiscard]] bool has_lifted(std::uint32_t job_id) const {
        return entries_.contains(job_id) || to_read_.contains(job_id);
    }
    // What stock Slurm has in place of `current`, the pending job's priority in this partition.
    std::uint32_t stock_of(const job_record& job, const char* partition, std::uint32_t current);

    // Whether apply() has anything to do.
    [[nodiscard]] bool differ_from(std::span<const live::Lift> lifts) const;

    // The rest needs the write lock.

    // Makes these the only lifts.
    void apply(std::span<const live::Lift> lifts, std::span<const live::PartitionView> partitions);
    // A job is starting, and must run and be accounted with its own priority.
    void restore(job_record& job);
    void restore_all();
    // Undoes what an earlier slurmctld left behind.
    static void restore(const live::Ledger& ledger);

    // A request may change the job. It meets the stock priority, and the job gets no lift until
    // the planner has seen the outcome. The lock may be released between the two calls.
    void begin_change(job_record& job);
    void end_change(std::uint32_t job_id);
    // Whether the backfill scheduler may have ranked the job by a lift from before it was changed.
    [[nodiscard]] bool has_void_lift(std::uint32_t job_id) const;

    TopJobs& top_jobs() { return top_jobs_; }

private:
    LiftedJob* entry_of(const job_record& job);
    void lift(job_record& job, const std::string& partition, std::uint32_t priority);

    std::unordered_map<std::uint32_t, LiftedJob> entries_;
    std::vector<live::Lift> applied_;
    bool is_disturbed_ = false; // some priority is not what was last applied

    std::unordered_multiset<std::uint32_t> changing_;
    std::unordered_set<std::uint32_t> changed_; // since the last reading
    std::unordered_set<std::uint32_t> to_read_; // in this one
    Timestamp read_;
    TopJobs top_jobs_;
};

} // namespace fathom::slurm

// Lifts the priorities of pending jobs, and puts Slurm's own back. Slurm's job lock guards it.
//
// Only the priority itself changes, and no factor of it: a site's own site factor is left alone,
// and whenever priority/multifactor recomputes a job, the lift is gone without trace.
#pragma once

#include "plugins/slurm/top_jobs.hpp"
#include "select/live/ledger.hpp"
#include "select/live/view.hpp"

#include <optional>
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
    struct Place {
        std::string partition;
        std::uint32_t stock = 0;
        std::uint32_t lift = 0;
    };

    // Outlasts its lift: the backfill scheduler copies the queue, yields its locks, and later
    // writes the priorities that it copied back into the jobs.
    struct Entry {
        std::uint32_t stock = 0; // these two of a job with one priority
        std::uint32_t lift = 0;
        std::vector<Place> places; // the lifts of a job with a priority for each partition
        std::uint32_t nice = 0;
        Timestamp last_lifted;
        std::optional<std::size_t> request; // its hash, from the first change on
        Timestamp changed;
        bool is_accounted = false; // slurmdbd may have been told of a lift
        bool is_spent = false;

        [[nodiscard]] bool is_lifted() const { return lift != 0 || !places.empty(); }
        bool follow(const job_record& job);
        void compare_request(const job_record& job);
        void put_back(job_record& job);
        void write_stock(job_record& job);
    };

    Entry* entry_of(const job_record& job);
    void lift(job_record& job, const std::string& partition, std::uint32_t priority);

    std::unordered_map<std::uint32_t, Entry> entries_;
    std::vector<live::Lift> applied_;
    bool is_disturbed_ = false; // some priority is not what was last applied

    std::unordered_multiset<std::uint32_t> changing_;
    std::unordered_set<std::uint32_t> changed_; // since the last reading
    std::unordered_set<std::uint32_t> to_read_; // in this one
    Timestamp read_;
    TopJobs top_jobs_;
};

} // namespace fathom::slurm

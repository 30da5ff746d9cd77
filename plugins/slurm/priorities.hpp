// Lifts the priorities of pending jobs, and puts Slurm's own back. Slurm's job lock guards it.
//
// Only the priority itself changes, and no factor of it: a site's own site factor is left alone,
// and whenever priority/multifactor recomputes a job, the lift is gone without trace.
#pragma once

#include "select/live/ledger.hpp"
#include "select/live/view.hpp"

#include <unordered_map>

struct job_record;

namespace fathom::slurm {

class Priorities {
public:
    // Whether Slurm would keep a lift for ever, so that it belongs in the ledger.
    static bool are_sticky();

    // Reading the queue, under the read lock: begin(), and then stock_of() for each pending job
    // that has_lifted(), at least.
    void begin();
    [[nodiscard]] bool has_lifted(std::uint32_t job_id) const { return entries_.contains(job_id); }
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

private:
    // Outlasts its lift: the backfill scheduler copies the queue, yields its locks, and later
    // writes the priorities that it copied back into the jobs.
    struct Place {
        std::string partition;
        std::uint32_t stock = 0;
        std::uint32_t nice = 0;
        std::uint32_t last_lift = 0;
        bool lifted = false;
    };
    using Entry = std::vector<Place>;

    Entry* entry_of(const job_record& job);
    static void put_back(job_record& job, Place& place);
    void lift(job_record& job, const std::string& partition, std::uint32_t priority);

    std::unordered_map<std::uint32_t, Entry> entries_;
    std::vector<live::Lift> applied_;
    std::vector<std::uint32_t> astray_; // jobs whose priority is not what was last written
    bool is_disturbed_ = false; // a lift was taken back, perhaps from an array that has more tasks
};

} // namespace fathom::slurm

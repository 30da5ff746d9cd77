// Tells which of slurmctld's jobs are worth reading again. Needs a lock.
//
// A long queue is not in the cache, so even a look at each job's record would hold the lock for
// long. A job is due at once if it is new or has been noted. The others take turns to be compared
// with what they were: all of them at each scan of a short queue, and an eighth in a long one.
// Slurm leaves no sign in the record of some changes, such as of a job's size, so a few are due
// anyway.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

struct job_record;

namespace fathom::slurm {

class JobScan {
public:
    // Makes the job due at the next scan, with its array.
    void note(std::uint32_t job_id);

    // Makes every job new.
    void reset();

    // Also makes due the pending jobs that `wanted` says yes to.
    void next(const std::function<bool(std::uint32_t job_id)>& wanted = {});

    // Whether a change that Slurm has marked may be in a job that has not had its turn since.
    // Needs no lock.
    [[nodiscard]] bool is_behind() const { return scans_owed_ > 0; }

    [[nodiscard]] std::size_t size() const { return places_.size(); }

    // The jobs that this scan has found to be gone from slurmctld.
    [[nodiscard]] std::span<const std::uint32_t> dropped() const { return dropped_; }

    // Calls visit(job_record&) for each job that is due.
    template <typename Visit>
    void for_each_due(Visit visit) const {
        for (std::size_t index = 0; index < due_.size(); ++index) {
            fetch_ahead_of(index);
            visit(*due_[index]);
        }
    }

private:
    struct Entry {
        std::uint32_t id = 0;
        std::uint32_t due_in = 0; // the last such scan
        std::uint64_t signature = 0;
        const job_record* was_at = nullptr; // only to prefetch: it may have been freed
    };

    // Pending jobs have their own, so that many others do not hold up their turns.
    struct Ring {
        std::vector<Entry> entries;
        std::size_t next_compared = 0;
        std::size_t next_turn = 0;
    };

    struct Place {
        Ring* ring = nullptr;
        std::size_t position = 0;
    };

    void make_due(job_record& job);
    void make_due_with_array(job_record& job);
    void make_due(std::uint32_t job_id);
    void take_out(Place place);
    void find_new();
    std::size_t compare(Ring& ring, std::size_t count);
    void go_round(Ring& ring);
    void fetch_ahead_of(std::size_t index) const;

    Ring pending_;
    Ring others_;
    std::unordered_map<std::uint32_t, Place> places_; // by id
    std::vector<std::uint32_t> noted_;
    std::vector<job_record*> due_; // valid only while the lock is held
    std::vector<std::uint32_t> dropped_;
    std::uint32_t scans_ = 0;
    std::uint32_t newest_ = 0;
    std::time_t scanned_ = 0;
    std::atomic<std::size_t> scans_owed_ = 0;
};

} // namespace fathom::slurm

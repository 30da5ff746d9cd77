// Tells which of slurmctld's jobs are worth reading again. Needs a lock.
//
// A long queue is not in the cache, so reading all that each job points to would hold the lock for
// long. A job is due if it is new, or has changed in its own record. Slurm marks no other
// change, such as of a job's name or size, so the rest take turns: all of them at each scan
// of a short queue, and a sixteenth in a long one.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

struct job_record;

namespace fathom::slurm {

class JobScan {
public:
    struct Entry {
        job_record* job = nullptr; // valid only while the lock is held
        std::uint64_t signature = 0;
        std::uint32_t id = 0;
        bool is_due = false;
    };

    // All jobs, in the order of Slurm's list. Makes due the jobs that `wanted` says yes to.
    std::span<const Entry> next(const std::function<bool(std::uint32_t job_id)>& wanted = {});

    // The ids of the last scan whose records have gone. One that has a new record is due as well.
    [[nodiscard]] std::span<const std::uint32_t> dropped() const { return dropped_; }

    // Calls visit(job_record&) for each job that is due, in order.
    template <typename Visit>
    void for_each_due(Visit visit) const {
        for (std::size_t index = 0; index < due_.size(); ++index) {
            fetch_ahead_of(index);
            visit(*due_[index]);
        }
    }

private:
    void compare();
    void fetch_ahead_of(std::size_t index) const;

    std::vector<Entry> entries_;
    std::vector<Entry> earlier_;
    std::vector<job_record*> due_;
    std::vector<std::uint32_t> dropped_;
    std::size_t turn_ = 0; // the position of the last job that has had its turn
};

} // namespace fathom::slurm

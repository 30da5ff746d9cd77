// Notices what happens to jobs and steps in slurmctld, as pieces of their records.
#pragma once

#include "common/record/piece.hpp"
#include "plugins/slurm/job_facts.hpp"
#include "plugins/slurm/job_scan.hpp"

#include <limits>
#include <mutex>
#include <unordered_map>

namespace fathom::slurm {

class JobWatch {
public:
    // From Slurm's calls. A requeued job soon forgets its run, so the facts are taken at once.
    void note_end(job_record& job);
    void note_end(const SlurmStep& step);

    // Finds what Slurm tells the select plugin nothing of: jobs that were queued, started, changed
    // or cancelled in the queue, and steps that started. Needs a lock.
    void sweep();
    // Whether a long queue has more for the next sweep, even if nothing changes. Needs no lock.
    [[nodiscard]] bool is_behind() const { return scan_.is_behind(); }

    // What was noticed since the last call.
    std::vector<Piece> take();

    // Unless another tool has set the job's AdminComment. Needs the write lock.
    void set_admin_comment(std::uint32_t job_id, Timestamp submit, const std::string& comment);

private:
    static constexpr std::int32_t all_steps = std::numeric_limits<std::int32_t>::min();

    struct Sighting {
        std::time_t submit = 0;
        std::size_t fingerprint = 0;
        std::int32_t next_step = all_steps;
        bool has_ended = false;
        int wait_status = 0; // these two as slurmdbd was told
        int derived_wait_status = 0;
    };

    Sighting& sighting_of(const job_record& job);
    void add_job(Sighting& sighting, JobFacts facts);
    void add_step(const RunKey& job, std::optional<Timestamp> submit, StepFacts facts);
    void add_new_steps(Sighting& sighting, const job_record& job);

    std::mutex mutex_;
    std::vector<Piece> pieces_;
    std::unordered_map<std::uint32_t, Sighting> jobs_; // those that slurmctld lists, by id
    JobScan scan_;
};

} // namespace fathom::slurm

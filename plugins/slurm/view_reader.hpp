// Copies the queue and the machine out of slurmctld. Slurm's job lock guards it.
#pragma once

#include "plugins/slurm/allocations.hpp"
#include "plugins/slurm/job_scan.hpp"
#include "plugins/slurm/preemption.hpp"
#include "plugins/slurm/priorities.hpp"
#include "plugins/slurm/rules.hpp"
#include "plugins/slurm/shares.hpp"
#include "plugins/slurm/terms.hpp"
#include "plugins/slurm/told_jobs.hpp"

namespace fathom::slurm {

class ViewReader {
public:
    explicit ViewReader(Priorities& priorities) : priorities_(priorities) {}

    // One thread calls these two in turn: read() under the read lock, and complete(), which finds
    // what has changed, with none. The view is the last one without its changes, or a new one, as
    // it must be after a failure. `managed` is fathom_partitions.
    // Slurm's attempts to start a job are told at once only if it `is_chosen`.
    void read(std::span<const std::string> managed, live::View& view,
              const std::function<bool(std::uint32_t job_id)>& is_chosen);
    void complete(live::View& view);

    // For a forecast, under the same lock as read(): sets the scene's rules and constraints.
    void read_rules(forecast::Scene& scene);

    // Whether a long queue has more for the next view, even if nothing changes. Needs no lock.
    [[nodiscard]] bool is_behind() const { return scan_.is_behind(); }

    void note_start(const job_record& job);

    // From on_job_end: keeps the job for the next view, so that the policy learns from it.
    void note_end(const job_record& job);

    // One job's request in the partition that Slurm is trying, or what it holds.
    live::JobView& add_request(const job_record& job, live::JobTable& table);
    live::JobView& add_allocation(const job_record& job, live::JobTable& table);

private:
    bool read_site(std::span<const std::string> managed, live::View& view);
    void read_job(job_record& job, live::View& view);
    void read_pending(job_record& job, live::View& view);
    live::JobView view_of(const job_record& job, const SlurmPartition& partition);
    live::JobView& add_request(const job_record& job, const SlurmPartition& partition,
                               live::JobTable& table);

    Priorities& priorities_;
    MachineReader machine_reader_;
    AllocationReader allocations_{machine_reader_};
    ShareReader shares_;
    Preemption preemption_;
    std::time_t configured_ = 0;
    bool stops_at_limits_ = false; // assoc_limit_stop
    live::JobTable ended_;
    JobScan scan_;

    // Only the thread that reads views uses these.
    live::Machine machine_;
    RulesReader rules_;
    Constraints constraints_;
    Reading reading_;
    ToldJobs told_;
};

} // namespace fathom::slurm

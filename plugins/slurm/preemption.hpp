// Who may preempt whom, under preempt/qos and preempt/partition_prio. Needs a lock.
#pragma once

#include "plugins/slurm/records.hpp"
#include "select/live/view.hpp"

#include <map>

namespace fathom::slurm {

// Under PreemptMode=WITHIN or PRIORITY, a change of the job's priority changes whom it preempts.
bool preempts_by_priority(const job_record& job, const SlurmPartition& partition);

class Preemption {
public:
    // Needs the accounting cache's lock too.
    static Preemption read();

    // Sets the view's prey and victims.
    void describe(const job_record& job, const SlurmPartition& partition,
                  live::JobView& view) const;

    bool operator==(const Preemption&) const = default;

private:
    struct Role {
        std::uint64_t prey = 0;
        std::uint64_t victims = 0;

        bool operator==(const Role&) const = default;
    };

    void read_qos();
    void read_tiers();

    bool is_by_qos_ = false;
    std::map<std::uint32_t, Role> roles_; // by the id of a QOS, or by a partition's tier
};

} // namespace fathom::slurm

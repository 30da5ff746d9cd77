// Builds one decision: starts jobs while they fit, and keeps later starts clear of reservations.
#pragma once

#include "select/placement/node_pass.hpp"
#include "select/policy.hpp"

namespace fathom::select {

class Backfiller {
public:
    // Begins a pass. Keeping one Backfiller across passes saves its allocations.
    void begin(const Snapshot& snapshot, Decision& decision);

    // Whether the job fits now and, if it runs to its limit, leaves every reservation whole.
    [[nodiscard]] bool can_start(QueueIndex index) const {
        const Job& job = *snapshot_->pending[index];
        return pools_allow(job) && (!nodes_ || nodes_->place(job, Placing::first_fit));
    }

    // Starts the job if it can start. `placing` counts only where nodes are simulated.
    bool try_start(QueueIndex index, Placing placing = Placing::sparing) {
        return pools_allow(*snapshot_->pending[index]) && place_and_start(index, placing);
    }

    // Reserves the earliest time that the limits of the running jobs guarantee. Fails, reserving
    // nothing, if their ends would not free enough, or if one of the job's resources is reserved
    // already (on simulated nodes: its partition or one of its licenses).
    bool reserve(QueueIndex index);

    [[nodiscard]] bool has_reservation() const { return !decision_->reservations.empty(); }
    [[nodiscard]] std::span<const Amount> free() const { return free_; }

private:
    // A resource's reservation.
    struct Shadow {
        Timestamp start = Timestamp::max();
        Amount spare = 0; // what the reserved job leaves free then
    };

    [[nodiscard]] bool pools_allow(const Job& job) const {
        for (const Need& need : job.demand) {
            const Shadow& shadow = shadows_[need.resource];
            if (need.amount > free_[need.resource] ||
                (need.amount > shadow.spare && snapshot_->now + job.limit > shadow.start)) {
                return false;
            }
        }
        return true;
    }

    bool place_and_start(QueueIndex index, Placing placing);
    [[nodiscard]] bool may_reserve(const Job& job) const;

    // Every job that runs or has just been started, in order of deadline.
    std::span<const RunningJob> all_running();

    // The first time from `not_before` on at which the job fits, leaving in then_ what is free.
    Timestamp look_ahead(const Job& job, std::span<const RunningJob> running, Timestamp not_before);

    const Snapshot* snapshot_ = nullptr;
    Decision* decision_ = nullptr;
    Amounts free_;
    Amounts then_;
    Amounts in_the_end_; // filled when a reservation first proves impossible
    std::vector<Shadow> shadows_;
    std::vector<RunningJob> started_;
    std::vector<RunningJob> merged_;
    std::optional<NodePass> nodes_;
    std::vector<std::uint32_t> reserved_partitions_;
};

} // namespace fathom::select

// Builds one decision: starts jobs while they fit, and keeps later starts clear of one reservation.
#pragma once

#include "select/policy.hpp"

namespace fathom::select {

class Backfiller {
public:
    // Begins a pass. Keeping one Backfiller across passes saves its allocations.
    void begin(const Snapshot& snapshot, Decision& decision);

    // Whether the job fits now and, if it runs to its limit, leaves the reservation whole.
    [[nodiscard]] bool can_start(QueueIndex index) const;

    // Starts the job if it can start.
    bool try_start(QueueIndex index);

    // Reserves the earliest time that the limits of the running jobs guarantee. Fails, reserving
    // nothing, if their ends would not free enough. At most one reservation holds in a pass.
    bool reserve(QueueIndex index);

    [[nodiscard]] bool has_reservation() const { return !decision_->reservations.empty(); }
    [[nodiscard]] std::span<const Amount> free() const { return free_; }

private:
    [[nodiscard]] bool outlasts_shadow(const Job& job) const;

    const Snapshot* snapshot_ = nullptr;
    Decision* decision_ = nullptr;
    Amounts free_;
    Timestamp shadow_; // when the reserved job starts
    Amounts spare_;    // what it leaves free then
    std::vector<RunningJob> started_;
};

} // namespace fathom::select

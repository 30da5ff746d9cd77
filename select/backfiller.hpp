// Builds one decision: starts jobs while they fit, and keeps later starts clear of reservations.
// A policy must come to the tiers in turn, the highest first.
#pragma once

#include "select/policy.hpp"
#include "select/timeline.hpp"

namespace fathom::select {

class Backfiller {
public:
    // Begins a pass. Keeping one Backfiller across passes saves its allocations.
    void begin(const Snapshot& snapshot, Decision& decision);

    // Whether the job fits now and, if it runs to its limit, delays no job that has a reservation,
    // and none that was passed over in a higher tier.
    bool can_start(QueueIndex index);

    // Starts the job if it can start.
    bool try_start(QueueIndex index);

    // Reserves the earliest time that limits guarantee. Fails, reserving nothing, if there is none,
    // or if another job of its tier has reserved one of its resources, was no misfit, and could
    // start before this one has ended.
    bool reserve(QueueIndex index);

    // These like jobs, up to before `end`, wait with no reservation.
    void pass_over(QueueIndex first, QueueIndex end);

    [[nodiscard]] bool has_reservation() const { return !decision_->reservations.empty(); }
    [[nodiscard]] std::span<const Amount> free() const { return free_; }
    const Releases& releases();

private:
    struct Range {
        QueueIndex first = 0;
        QueueIndex end = 0;
    };

    // The last reservation of a resource.
    struct Reserved {
        std::int64_t tier = INT64_MAX;
        Seconds wait{}; // until running jobs have freed enough for it
    };

    [[nodiscard]] const Job& job_at(QueueIndex index) const { return *snapshot_->pending[index]; }
    Timeline& timeline();
    std::optional<Seconds> book(const Job& job, Seconds not_before);

    // Books the next job that was passed over above this tier. False: there is none.
    bool book_one_above(std::int32_t tier);

    const Snapshot* snapshot_ = nullptr;
    Decision* decision_ = nullptr;
    Amounts free_;
    Releases releases_;
    Timeline timeline_;
    bool has_releases_ = false;
    bool has_timeline_ = false;
    std::vector<Reserved> reserved_;
    std::vector<Range> passed_over_;
    std::size_t next_passed_over_ = 0;
    Seconds last_booking_{}; // in that range
    std::size_t bookings_ = 0;
};

} // namespace fathom::select

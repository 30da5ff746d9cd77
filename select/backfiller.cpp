#include "select/backfiller.hpp"

#include <algorithm>

namespace fathom::select {
namespace {

// It is Slurm's backfill scheduler that protects the higher tiers. These bookings only keep a
// policy from choosing what that would refuse, and the first ones tell the most.
constexpr std::size_t most_bookings = 100;

constexpr double tolerance = 0.02;

} // namespace

void Backfiller::begin(const Snapshot& snapshot, Decision& decision) {
    snapshot_ = &snapshot;
    decision_ = &decision;
    free_.assign(snapshot.free.begin(), snapshot.free.end());
    has_releases_ = false;
    has_timeline_ = false;
    reserved_.assign(free_.size(), {});
    passed_over_.clear();
    next_passed_over_ = 0;
    last_booking_ = {};
    bookings_ = 0;
}

const Releases& Backfiller::releases() {
    if (!std::exchange(has_releases_, true)) {
        releases_.begin(snapshot_->now, snapshot_->free, snapshot_->running, tolerance);
    }
    return releases_;
}

Timeline& Backfiller::timeline() {
    if (!std::exchange(has_timeline_, true)) {
        timeline_.begin(releases());
        for (const QueueIndex started : decision_->starts) {
            timeline_.book(job_at(started).demand, Seconds(0), job_at(started).limit);
        }
    }
    return timeline_;
}

std::optional<Seconds> Backfiller::book(const Job& job, Seconds not_before) {
    const auto start = timeline().earliest(job.demand, job.limit, not_before);
    if (start) {
        timeline_.book(job.demand, *start, *start + job.limit);
    }
    return start;
}

bool Backfiller::book_one_above(std::int32_t tier) {
    if (next_passed_over_ == passed_over_.size() || bookings_ == most_bookings) {
        return false;
    }
    Range& range = passed_over_[next_passed_over_];
    if (job_at(range.first).tier <= tier) {
        return false;
    }
    ++bookings_;
    const auto start = book(job_at(range.first++), last_booking_);
    const bool goes_on = start && range.first < range.end;
    last_booking_ = goes_on ? *start : Seconds(0);
    next_passed_over_ += goes_on ? 0 : 1;
    return true;
}

bool Backfiller::can_start(QueueIndex index) {
    const Job& job = job_at(index);
    if (!fits(job.demand, free_)) {
        return false;
    }
    // Bookings are made only for as long as they could change the answer.
    while (!has_timeline_ || timeline_.fits_now(job.demand, job.limit)) {
        if (!book_one_above(job.tier)) {
            return true;
        }
    }
    return false;
}

bool Backfiller::try_start(QueueIndex index) {
    if (!can_start(index)) {
        return false;
    }
    const Job& job = job_at(index);
    take(job.demand, free_);
    if (has_timeline_) {
        timeline_.book(job.demand, Seconds(0), job.limit);
    }
    decision_->starts.push_back(index);
    return true;
}

bool Backfiller::reserve(QueueIndex index) {
    const Job& job = job_at(index);
    const auto wait = releases().time_until_free(job.demand);
    const auto is_reserved = [&](const Need& need) {
        const Reserved& last = reserved_[need.resource];
        return last.tier == job.tier && last.wait < *wait + job.limit;
    };
    if (!wait || std::ranges::any_of(job.demand, is_reserved)) {
        return false;
    }
    if (job.was_misfit && decision_->reservations.size() >= most_bookings) {
        return false;
    }
    while (book_one_above(job.tier)) {
    }
    // A misfit may wait for ever, as for a node that is down, and the next job must not.
    if (!job.was_misfit) {
        for (const Need& need : job.demand) {
            reserved_[need.resource] = {job.tier, *wait};
        }
    }
    decision_->reservations.push_back(
        {index, snapshot_->now + book(job, Seconds(0)).value_or(no_limit)});
    return true;
}

void Backfiller::pass_over(QueueIndex first, QueueIndex end) {
    if (first < end && passed_over_.size() < most_bookings) {
        passed_over_.push_back({first, end});
    }
}

} // namespace fathom::select

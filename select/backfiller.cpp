#include "select/backfiller.hpp"

#include <algorithm>

namespace fathom::select {

void Backfiller::begin(const Snapshot& snapshot, Decision& decision) {
    snapshot_ = &snapshot;
    decision_ = &decision;
    free_.assign(snapshot.free.begin(), snapshot.free.end());
    shadows_.assign(free_.size(), {});
    in_the_end_.clear();
    started_.clear();
    reserved_partitions_.clear();
    nodes_.reset();
    if (snapshot.layout != nullptr) {
        nodes_.emplace(*snapshot.layout, snapshot.now);
    }
}

bool Backfiller::place_and_start(QueueIndex index, Placing placing) {
    const Job& job = *snapshot_->pending[index];
    if (nodes_) {
        auto allocation = nodes_->place(job, placing);
        if (!allocation) {
            return false;
        }
        nodes_->start(job, *allocation);
        decision_->allocations.push_back(std::move(*allocation));
    }
    take(job.demand, free_);
    for (const Need& need : job.demand) {
        if (Shadow& shadow = shadows_[need.resource]; snapshot_->now + job.limit > shadow.start) {
            shadow.spare -= need.amount;
        }
    }
    started_.push_back({&job, snapshot_->now});
    decision_->starts.push_back(index);
    return true;
}

std::span<const RunningJob> Backfiller::all_running() {
    if (started_.empty()) {
        return snapshot_->running;
    }
    std::ranges::sort(started_, {}, &RunningJob::deadline);
    merged_.clear();
    std::ranges::merge(snapshot_->running, started_, std::back_inserter(merged_), {},
                       &RunningJob::deadline, &RunningJob::deadline);
    return merged_;
}

Timestamp Backfiller::look_ahead(const Job& job, std::span<const RunningJob> running,
                                 Timestamp not_before) {
    Timestamp when = not_before;
    then_ = free_;
    for (const RunningJob& next : running) {
        if (next.deadline() > when && fits(job.demand, then_)) {
            break;
        }
        when = std::max(when, next.deadline());
        release(next.job->demand, then_);
    }
    return when;
}

bool Backfiller::may_reserve(const Job& job) const {
    if (!in_the_end_.empty() && !fits(job.demand, in_the_end_)) {
        return false;
    }
    if (nodes_ && std::ranges::count(reserved_partitions_, job.partition) > 0) {
        return false;
    }
    return std::ranges::all_of(job.demand, [&](const Need& need) {
        return shadows_[need.resource].start == Timestamp::max();
    });
}

bool Backfiller::reserve(QueueIndex index) {
    const Job& job = *snapshot_->pending[index];
    if (!may_reserve(job)) {
        return false;
    }
    const std::span<const RunningJob> running = all_running();
    Timestamp when = look_ahead(job, running, snapshot_->now);
    if (!fits(job.demand, then_)) {
        in_the_end_ = then_;
        return false;
    }
    if (nodes_) {
        const auto on_nodes = nodes_->reserve(job, running, when);
        if (!on_nodes) {
            return false;
        }
        when = look_ahead(job, running, *on_nodes);
        reserved_partitions_.push_back(job.partition);
    }
    for (const Need& need : job.demand) {
        // Partitions share these pools, so it is the nodes that hold such a reservation.
        if (!nodes_ || !snapshot_->layout->is_on_nodes(need.resource)) {
            shadows_[need.resource] = {when, then_[need.resource] - need.amount};
        }
    }
    decision_->reservations.push_back({index, when});
    return true;
}

} // namespace fathom::select

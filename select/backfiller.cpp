#include "select/backfiller.hpp"

#include <algorithm>

namespace fathom::select {

void Backfiller::begin(const Snapshot& snapshot, Decision& decision) {
    snapshot_ = &snapshot;
    decision_ = &decision;
    free_.assign(snapshot.free.begin(), snapshot.free.end());
    shadow_ = Timestamp::max();
    started_.clear();
}

bool Backfiller::outlasts_shadow(const Job& job) const {
    return snapshot_->now + job.limit > shadow_;
}

bool Backfiller::can_start(QueueIndex index) const {
    const Job& job = *snapshot_->pending[index];
    return fits(job.demand, free_) && (!outlasts_shadow(job) || fits(job.demand, spare_));
}

bool Backfiller::try_start(QueueIndex index) {
    if (!can_start(index)) {
        return false;
    }
    const Job& job = *snapshot_->pending[index];
    take(job.demand, free_);
    if (outlasts_shadow(job)) {
        take(job.demand, spare_);
    }
    started_.push_back({&job, snapshot_->now});
    decision_->starts.push_back(index);
    return true;
}

bool Backfiller::reserve(QueueIndex index) {
    const Job& job = *snapshot_->pending[index];
    std::ranges::sort(started_, {}, &RunningJob::deadline);
    std::span<const RunningJob> older = snapshot_->running;
    std::span<const RunningJob> newer = started_;
    Timestamp when = snapshot_->now;
    spare_ = free_;
    while (!older.empty() || !newer.empty()) {
        const bool older_ends_first =
            newer.empty() || (!older.empty() && older[0].deadline() <= newer[0].deadline());
        std::span<const RunningJob>& next = older_ends_first ? older : newer;
        if (next[0].deadline() > when && fits(job.demand, spare_)) {
            break;
        }
        when = std::max(when, next[0].deadline());
        release(next[0].job->demand, spare_);
        next = next.subspan(1);
    }
    if (!fits(job.demand, spare_)) {
        return false;
    }
    take(job.demand, spare_);
    shadow_ = when;
    decision_->reservations.push_back({index, when});
    return true;
}

} // namespace fathom::select

// Which later jobs start before one that waits, and under which rule.
#include "select/live/overtaking.hpp"

#include <algorithm>

namespace fathom::live {

Overtaking::Place Overtaking::place_of(const JobView& job) const {
    // A task gets an id of its own only as it starts.
    const std::uint32_t whole = std::max(job.array_id, job.het_id);
    auto lift = lifts_.find(job.id);
    lift = lift != lifts_.end() || whole == 0 ? lift : lifts_.find(whole);
    const std::uint64_t tier = std::uint64_t{tiers_[job.partition]} << 32U;
    return {.arrival = {job.submit, whole != 0 ? whole : job.id},
            .domain = domains_[job.partition],
            .stock = tier | job.priority,
            .lifted = tier | (lift != lifts_.end() ? lift->second : job.priority)};
}

void Overtaking::observe(const View& view, std::vector<std::uint32_t> domains) {
    domains_ = std::move(domains);
    tiers_.clear();
    std::ranges::transform(view.machine.partitions, std::back_inserter(tiers_),
                           &PartitionView::tier);
    starts_.clear();
    // A short job may start and end between two views, and any job may be told of again.
    for (const JobTable* table : {&view.running, &view.ended}) {
        for (const JobView& job : table->jobs) {
            if (job.start >= observed_.value_or(view.now) && job.partition < domains_.size() &&
                counted_.emplace(job.start, job.id).second) {
                const Place& place = starts_.emplace_back(place_of(job));
                lifted_starts_ += place.lifted != place.stock ? 1 : 0;
            }
        }
    }
    std::ranges::sort(starts_, std::greater(), &Place::arrival);
    observed_ = view.now;
    counted_.erase(counted_.begin(), counted_.lower_bound({view.now, 0}));
}

void Overtaking::count(const JobView& waiting, Passes& passes) const {
    if (starts_.empty() || !waiting.obstacle.empty()) {
        return;
    }
    const Place own = place_of(waiting);
    for (const Place& other : starts_) {
        if (other.arrival <= own.arrival) {
            break;
        }
        if (other.domain != own.domain) {
            continue;
        }
        if (other.stock > own.stock) {
            ++passes.by_priority;
        } else {
            ++(other.lifted > own.lifted ? passes.by_plan : passes.by_backfill);
        }
    }
}

void Overtaking::note_lifts(std::span<const Lift> lifts) {
    lifts_.clear();
    for (const Lift& lift : lifts) {
        lifts_.emplace(lift.job_id, lift.priority);
    }
}

} // namespace fathom::live

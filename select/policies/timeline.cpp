#include "select/policies/timeline.hpp"

#include <algorithm>

namespace fathom::select {

Timestamp Timeline::round_up(Timestamp time) const {
    const Seconds past = time.time_since_epoch() % resolution_;
    return past > Seconds(0) ? time - past + resolution_ : time - past;
}

std::span<const Amount> Timeline::free_at(std::size_t step) const {
    return std::span(free_).subspan(step * resources_, resources_);
}

std::span<Amount> Timeline::free_at(std::size_t step) {
    return std::span(free_).subspan(step * resources_, resources_);
}

std::size_t Timeline::step_at(Timestamp time) {
    const std::size_t step = std::ranges::upper_bound(times_, time) - times_.begin();
    if (times_[step - 1] == time) {
        return step - 1;
    }
    times_.insert(times_.begin() + step, time);
    free_.insert(free_.begin() + step * resources_, resources_, 0);
    std::ranges::copy(free_at(step - 1), free_at(step).begin());
    return step;
}

void Timeline::begin(const Snapshot& snapshot, Seconds resolution) {
    resolution_ = resolution;
    resources_ = snapshot.free.size();
    times_.assign(1, snapshot.now);
    free_.assign(snapshot.free.begin(), snapshot.free.end());
    for (const RunningJob& running : snapshot.running) {
        const Timestamp end = round_up(std::max(running.deadline(), snapshot.now + Seconds(1)));
        release(running.job->demand, free_at(step_at(end)));
    }
}

std::optional<Timestamp> Timeline::earliest(const Job& job, Timestamp not_before) const {
    std::optional<Timestamp> start;
    for (std::size_t step = std::ranges::lower_bound(times_, not_before) - times_.begin();
         step < times_.size() && !(start && times_[step] >= *start + job.limit); ++step) {
        if (!fits(job.demand, free_at(step))) {
            start.reset();
        } else if (!start) {
            start = times_[step];
        }
    }
    return start;
}

bool Timeline::fits_now(const Job& job) const {
    for (std::size_t step = 0; step < times_.size() && times_[step] < times_[0] + job.limit;
         ++step) {
        if (!fits(job.demand, free_at(step))) {
            return false;
        }
    }
    return true;
}

void Timeline::book(const Job& job, Timestamp start) {
    const std::size_t first = step_at(start);
    const std::size_t last = step_at(round_up(start + job.limit));
    for (std::size_t step = first; step < last; ++step) {
        take(job.demand, free_at(step));
    }
}

} // namespace fathom::select

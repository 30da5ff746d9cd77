#include "select/releases.hpp"

namespace fathom::select {

void Releases::begin(Timestamp now, std::span<const Amount> free,
                     std::span<const RunningJob> running, double tolerance) {
    steps_.resize(free.size());
    joins_until_.assign(free.size(), Seconds(0));
    for (ResourceId resource = 0; resource < steps_.size(); ++resource) {
        steps_[resource].assign(1, {Seconds(0), free[resource]});
    }
    for (const RunningJob& next : running) {
        const Seconds left = std::max(next.deadline() - now, Seconds(1));
        for (const Need& need : next.job->demand) {
            std::vector<Step>& steps = steps_[need.resource];
            if (left <= joins_until_[need.resource]) {
                steps.back() = {left, steps.back().free + need.amount};
            } else {
                joins_until_[need.resource] = left + std::chrono::floor<Seconds>(tolerance * left);
                steps.push_back({left, steps.back().free + need.amount});
            }
        }
    }
}

std::optional<Seconds> Releases::time_until_free(const Demand& demand) const {
    Seconds time{};
    for (const Need& need : demand) {
        const std::vector<Step>& steps = steps_[need.resource];
        const auto enough = std::ranges::lower_bound(steps, need.amount, {}, &Step::free);
        if (enough == steps.end()) {
            return std::nullopt;
        }
        time = std::max(time, enough->time);
    }
    return time;
}

Amount Releases::free_after(ResourceId resource, Seconds time) const {
    return std::prev(std::ranges::upper_bound(steps_[resource], time, {}, &Step::time))->free;
}

} // namespace fathom::select

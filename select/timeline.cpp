#include "select/timeline.hpp"

namespace fathom::select {
namespace {

using Step = Releases::Step;

std::optional<Seconds> first_gap(std::span<const Step> steps, Amount amount, Seconds length,
                                 Seconds not_before) {
    std::optional<Seconds> start;
    for (auto step = std::ranges::upper_bound(steps, not_before, {}, &Step::time) - 1;
         step != steps.end() && !(start && step->time >= *start + length); ++step) {
        if (step->free < amount) {
            start.reset();
        } else if (!start) {
            start = std::max(step->time, not_before);
        }
    }
    return start;
}

// The position of the step that begins at `time`, made by splitting one if need be.
std::size_t split_at(std::vector<Step>& steps, Seconds time) {
    auto step = std::ranges::upper_bound(steps, time, {}, &Step::time) - 1;
    if (step->time != time) {
        step = steps.insert(step + 1, {time, step->free});
    }
    return step - steps.begin();
}

} // namespace

void Timeline::begin(const Releases& releases) {
    releases_ = &releases;
    booked_.resize(releases.resource_count());
    for (Steps& steps : booked_) {
        steps.clear();
    }
}

bool Timeline::fits_now(const Demand& demand, Seconds length) const {
    for (const Need& need : demand) {
        for (const Step& step : steps_of(need.resource)) {
            if (step.time >= length) {
                break;
            }
            if (step.free < need.amount) {
                return false;
            }
            // With no booking, what is free only grows.
            if (booked_[need.resource].empty()) {
                break;
            }
        }
    }
    return true;
}

std::optional<Seconds> Timeline::earliest(const Demand& demand, Seconds length,
                                          Seconds not_before) const {
    for (std::size_t index = 0, agreed = 0; agreed < demand.size(); ++index) {
        const Need& need = demand[index % demand.size()];
        const auto start = first_gap(steps_of(need.resource), need.amount, length, not_before);
        if (!start) {
            return std::nullopt;
        }
        agreed = *start == not_before ? agreed + 1 : 1;
        not_before = *start;
    }
    return not_before;
}

void Timeline::book(const Demand& demand, Seconds start, Seconds end) {
    for (const Need& need : demand) {
        Steps& steps = booked_[need.resource];
        if (steps.empty()) {
            steps = releases_->steps_of(need.resource);
        }
        const std::size_t first = split_at(steps, start);
        const std::size_t last = split_at(steps, end);
        for (Step& step : std::span(steps).subspan(first, last - first)) {
            step.free -= need.amount;
        }
    }
}

} // namespace fathom::select

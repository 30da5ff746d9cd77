#include "select/experience/wait_bound.hpp"

#include <cmath>

namespace fathom::select {
namespace {

constexpr double peak_factor = 1.6;
constexpr double peak_decay = 0.005; // seconds for each second

// Before any queue has formed, only the limits tell the machine's time scale.
constexpr double limit_factor = 0.66;
constexpr double limit_smoothing = 0.04;
constexpr Seconds longest_typical_limit = std::chrono::days(3);

// When little arrives, a long wait says nothing of the load: it counts up to this many times the
// queue's own work.
constexpr double backlog_factor = 4;

constexpr double measurements_for_each_bound = 100;

// The geometric mean over all jobs in view, each weighted by the work that it asks for.
std::optional<RealSeconds> typical_limit(const Snapshot& snapshot) {
    double logs = 0;
    double weights = 0;
    const auto add = [&](const Job& job) {
        const double limit = RealSeconds(std::min(job.limit, longest_typical_limit)).count();
        const double weight = limit * dominant_share(job.demand, snapshot.resources);
        logs += weight * std::log(limit);
        weights += weight;
    };
    for (const Job* job : snapshot.pending) {
        add(*job);
    }
    for (const RunningJob& running : snapshot.running) {
        add(*running.job);
    }
    return weights > 0 ? std::optional(RealSeconds(std::exp(logs / weights))) : std::nullopt;
}

} // namespace

RealSeconds WaitBound::value() const {
    return std::max(
        {RealSeconds(1), peak_factor * state_.peak, limit_factor * state_.typical_limit});
}

void WaitBound::add_work(const Job& job, const Snapshot& snapshot, const Forecaster& forecaster,
                         std::vector<Work>& works) {
    // While nodes are down a job may ask for more than there is. It is no part of the load then.
    if (dominant_share(job.demand, snapshot.resources) > 1) {
        return;
    }
    const RealSeconds runtime = forecaster.forecast(job).mean();
    for (const Need& need : job.demand) {
        works.push_back(
            {job.eligible, need.resource, share_of(need, snapshot.resources) * runtime});
    }
}

// Served in order of arrival, the same amount of work would be waiting now, but all of it would be
// the latest to arrive. So the head of that queue has waited for as long as it took that much work
// to arrive. Errors in the forecasts largely cancel, since they are on both sides.
RealSeconds WaitBound::first_come_wait(const Snapshot& snapshot, const Forecaster& forecaster) {
    arrived_.clear();
    Timestamp oldest = snapshot.now;
    for (const Job* job : snapshot.pending) {
        add_work(*job, snapshot, forecaster, arrived_);
        oldest = std::min(oldest, job->eligible);
    }
    std::vector<RealSeconds> backlog(snapshot.resources.size());
    for (const Work& work : arrived_) {
        backlog[work.resource] += work.amount;
    }
    std::erase_if(started_, [&](const Work& work) {
        return work.eligible < oldest || snapshot.now - work.eligible > 2 * value() ||
               work.resource >= backlog.size();
    });

    const RealSeconds step = RealSeconds(snapshot.now - oldest + Seconds(1)) / age_steps;
    by_age_.assign(backlog.size(), {});
    for (const std::vector<Work>* works : {&arrived_, &started_}) {
        for (const Work& work : *works) {
            const double steps = std::max((snapshot.now - work.eligible) / step, 0.0);
            by_age_[work.resource].at(static_cast<std::size_t>(steps)) += work.amount;
        }
    }
    RealSeconds longest{};
    for (ResourceId resource = 0; resource < backlog.size(); ++resource) {
        std::size_t steps = 0;
        for (RealSeconds newer{}; steps < age_steps && newer < 0.999 * backlog[resource]; ++steps) {
            newer += by_age_[resource][steps];
        }
        longest = std::max(longest, std::min(steps * step, backlog_factor * backlog[resource]));
    }
    return longest;
}

void WaitBound::observe(const Snapshot& snapshot, const Forecaster& forecaster) {
    for (const RunningJob& running : snapshot.running) {
        if (running.start >= observed_ && running.start < snapshot.now) {
            add_work(*running.job, snapshot, forecaster, started_);
        }
    }
    observed_ = snapshot.now;

    const RealSeconds elapsed = std::chrono::abs(snapshot.now - measured_.value_or(snapshot.now));
    if (measured_ && elapsed < value() / measurements_for_each_bound) {
        return;
    }
    measured_ = snapshot.now;
    if (const auto limit = typical_limit(snapshot)) {
        const double part = state_.typical_limit > RealSeconds(0) ? limit_smoothing : 1;
        state_.typical_limit += part * (*limit - state_.typical_limit);
    }
    state_.peak =
        std::max(state_.peak - peak_decay * elapsed, first_come_wait(snapshot, forecaster));
}

} // namespace fathom::select

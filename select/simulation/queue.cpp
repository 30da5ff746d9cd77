#include "select/simulation/queue.hpp"

#include "select/sorting.hpp"

#include <tuple>

namespace fathom::simulation {
namespace {

bool precedes(const Job& one, std::uint32_t priority, const Job& other, std::uint32_t others) {
    // Jobs of a workload lie in the order of their ids.
    return std::tie(other.level, others, one.eligible, one.past) <
           std::tie(one.level, priority, other.eligible, other.past);
}

} // namespace

void Queue::drop_started() {
    const auto has_started = [](const Job* job) { return !job->is_pending; };
    sorted_ -= std::ranges::count_if(std::span(jobs_).first(sorted_), has_started);
    std::erase_if(jobs_, has_started);
    std::erase_if(lifted_, has_started);
}

void Queue::lift(std::span<const std::pair<Job*, std::uint32_t>> lifts) {
    for (Job* job : lifted_) {
        job->lift = 0;
    }
    lifted_.clear();
    for (const auto& [job, priority] : lifts) {
        job->lift = priority;
        lifted_.push_back(job);
    }
    select::merge_tail(lifted_, 0, [](const Job* one, const Job* other) {
        return precedes(*one, one->lift, *other, other->lift);
    });
}

void Queue::rewind() {
    select::merge_tail(jobs_, sorted_, [](const Job* one, const Job* other) {
        return precedes(*one, one->priority, *other, other->priority);
    });
    sorted_ = jobs_.size();
    walked_.clear();
    next_job_ = 0;
    next_lifted_ = 0;
}

Job* Queue::at(std::size_t place) {
    while (walked_.size() <= place) {
        while (next_job_ < sorted_ && jobs_[next_job_]->lift != 0) {
            ++next_job_;
        }
        const Job* stock = next_job_ < sorted_ ? jobs_[next_job_] : nullptr;
        const Job* lifted = next_lifted_ < lifted_.size() ? lifted_[next_lifted_] : nullptr;
        if (stock == nullptr && lifted == nullptr) {
            return nullptr;
        }
        const bool takes_lifted =
            stock == nullptr ||
            (lifted != nullptr && precedes(*lifted, lifted->lift, *stock, stock->priority));
        walked_.push_back(takes_lifted ? lifted_[next_lifted_++] : jobs_[next_job_++]);
    }
    return walked_[place];
}

} // namespace fathom::simulation

// The planner: from views of Slurm, through a policy, to priorities.
#include "select/live/planner.hpp"

#include <algorithm>

namespace fathom::live {

void Planner::observe(const View& view) {
    jobs_.observe(view);
    for (const JobView& ended : view.ended.jobs) {
        jobs_.describe(ended_, ended, view.ended.uses_of(ended));
        policy_.learn(ended_, ended.start, ended.end);
    }
}

bool Planner::may_lift(std::uint32_t job_id) const {
    const KnownJob* job = jobs_.find(job_id);
    return job != nullptr && !job->entries.front().view.pinned;
}

bool Planner::has_chosen(std::uint32_t job_id) const {
    return std::ranges::binary_search(chosen_, job_id);
}

// A job that has earned a reservation may strand devices, until it starts or loses its place.
void Planner::update_overdue() {
    std::vector<std::uint32_t> overdue;
    overdue.reserve(decision_.reservations.size());
    for (const select::Reservation& reservation : decision_.reservations) {
        overdue.push_back(model_.pending[reservation.job]->id);
    }
    for (const select::QueueIndex start : decision_.starts) {
        if (jobs_.nodes().is_overdue(model_.pending[start]->id)) {
            overdue.push_back(model_.pending[start]->id);
        }
    }
    jobs_.nodes().let_strand(overdue);
}

const Outcome& Planner::decide(const View& view, bool orders_all) {
    model_.build(jobs_, view, policy_.max_wait());
    select::Snapshot snapshot = model_.snapshot(view.now);
    snapshot.share_weight = view.share_weight;
    snapshot.order_depth = orders_all ? SIZE_MAX : ordered_depth;
    decision_.clear();
    policy_.decide(snapshot, decision_);
    jobs_.count_decision();
    arrangement_.judge(model_, decision_);
    if (jobs_.nodes().has_devices()) {
        update_overdue();
    }

    chosen_.clear();
    for (const select::QueueIndex start : decision_.starts) {
        chosen_.push_back(model_.pending[start]->id);
    }
    std::ranges::sort(chosen_);

    outcome_.lifts.clear();
    outcome_.wants_scheduling = false;
    if (acts_) {
        for (const select::QueueIndex start : decision_.starts) {
            if (const Candidate& chosen = model_.candidates[model_.owners[start]]; !chosen.pinned) {
                outcome_.wants_scheduling |= chosen.entry->owner->attempt.choose(jobs_.clock());
            }
        }
        arrangement_.find_lifts(model_, outcome_.lifts);
    }
    return outcome_;
}

} // namespace fathom::live

// The names of the pending jobs.
#include "plugins/select/captions.hpp"

#include "common/record/digest.hpp"

namespace fathom::planner {
namespace {

// A job that the planner has not seen for this long has gone without a record, as one does that
// another cluster of a federation starts.
constexpr auto longest_unplanned = std::chrono::minutes(5);

} // namespace

void Captions::note(const JobFacts& job) {
    const std::scoped_lock lock(mutex_);
    newest_ = std::max(newest_, job.key.job_id);
    if (job.state != "PENDING" || job.end) {
        revision_ += jobs_.erase(job.key.job_id);
        return;
    }
    ++revision_;
    jobs_[job.key.job_id] = {{std::max(job.array_job_id, job.het_job_id), job_label(job), job.name,
                              job.user, job.account, job.partition, job.qos},
                             job.key.uid,
                             now()};
}

std::uint64_t Captions::revision() {
    const std::scoped_lock lock(mutex_);
    return revision_;
}

void Captions::complete(live::Plan& plan) {
    const std::scoped_lock lock(mutex_);
    plan.newest_job = newest_;
    ++completions_;
    std::erase_if(plan.jobs, [&](const live::PlannedJob& job) { return !jobs_.contains(job.id); });
    for (live::PlannedJob& job : plan.jobs) {
        Known& known = jobs_.at(job.id);
        job.caption = known.caption;
        known.planned_in = completions_;
        known.noted = plan.date;
    }
    // The planner leaves out the components of a heterogeneous job whose first has to wait.
    std::erase_if(jobs_, [&](const auto& entry) {
        const Known& known = entry.second;
        return known.noted < plan.date - longest_unplanned &&
               (known.caption.whole_id == entry.first || !jobs_.contains(known.caption.whole_id));
    });
    for (const auto& [id, known] : jobs_) {
        if (known.planned_in != completions_) {
            plan.jobs.push_back({.id = id,
                                 .user = known.user,
                                 .intent = live::Intent::wait,
                                 .waits_for = "None",
                                 .caption = known.caption});
        }
    }
}

} // namespace fathom::planner

// The jobs that are running or waiting when a replay begins.
#include "select/simulation/controller.hpp"

namespace fathom::simulation {

void Controller::take_backlog() {
    const auto& jobs = workload_->jobs;
    std::vector<Job*> underway;
    const std::size_t known = outset_ != nullptr ? outset_->jobs : 0;
    for (; arrived_ < known || (arrived_ < jobs.size() && jobs[arrived_].job.eligible < now_);
         ++arrived_) {
        const select::PastJob& past = jobs[arrived_];
        if (past.job.eligible > now_) {
            requeues_.emplace(past.job.eligible, arrived_);
            continue;
        }
        submit(past, past.job.eligible);
        if (outset_ != nullptr && arrived_ < outset_->allocations.size()) {
            by_id_[arrived_]->parts = outset_->allocations[arrived_];
            start(*by_id_[arrived_], now_ - past.head_start);
        } else if (past.head_start > Seconds(0)) {
            underway.push_back(by_id_[arrived_]);
        }
    }
    // Which nodes they had is not known. The largest pieces go first, so that the others fit too.
    std::ranges::stable_sort(underway, std::greater(), [&](const Job* job) {
        return std::pair(job->in_reservation,
                         select::dominant_share(job->request.piece.demand, site().resources));
    });
    for (Job* job : underway) {
        const Request& request = job->request;
        if (select::fits(request.pooled, free_) &&
            nodes_.select(request, *request.eligible, job->parts)) {
            start(*job, now_ - job->past->head_start);
        }
    }
    queue_.drop_started();
    if (arrived_ > 0) {
        endings_.emplace(now_, 0); // ends nothing, but calls the schedulers
    }
}

} // namespace fathom::simulation

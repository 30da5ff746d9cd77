// Keeps the order that a user has asked for with scontrol top.
#include "plugins/slurm/top_jobs.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {

std::uint32_t TopJobs::own_nice(const job_record& job) const {
    const std::uint32_t nice = job.details->nice;
    const auto gainer =
        gainers_.find(gainers_.contains(job.job_id) ? job.job_id : job.array_job_id);
    // Only an admin can have lowered it further.
    return gainer != gainers_.end() && nice >= gainer->second.after
               ? std::max(nice, gainer->second.before)
               : nice;
}

void TopJobs::begin_trade(const job_record& job) {
    if (IS_JOB_PENDING((&job)) && job.details != nullptr) {
        trading_[job.job_id] = own_nice(job);
    }
}

void TopJobs::end_trades() {
    for (const auto& [job_id, before] : std::exchange(trading_, {})) {
        if (const std::uint32_t after = find_job_record(job_id)->details->nice; after < before) {
            gainers_[job_id] = {before, after};
        }
    }
}

void TopJobs::note(const job_record& first, std::size_t count) {
    // Those among which Slurm orders.
    std::vector<const job_record*> jobs;
    for_each<job_record>(job_list, [&](const job_record& job) {
        if (IS_JOB_PENDING((&job)) && job.details != nullptr && job.priority != 0 &&
            job.part_ptr_list == nullptr && job.user_id == first.user_id &&
            job.assoc_ptr == first.assoc_ptr && job.part_ptr == first.part_ptr &&
            job.qos_ptr == first.qos_ptr) {
            jobs.push_back(&job);
        }
    });
    std::ranges::stable_sort(jobs, std::greater(), &job_record::priority);
    std::uint32_t least_nice = 0;
    for (std::size_t place = 0; place < jobs.size(); ++place) {
        const job_record& job = *jobs[place];
        followers_.erase(job.job_id);
        if (own_nice(job) < least_nice) {
            followers_[job.job_id] = {jobs.front()->job_id, least_nice};
        }
        if (place < count) {
            least_nice = std::max(least_nice, own_nice(job)) + 1;
        }
    }
}

std::uint32_t TopJobs::extra_nice(const job_record& job) const {
    const auto follower = followers_.find(job.job_id);
    const std::uint32_t least = follower != followers_.end() ? follower->second.least_nice : 0;
    return std::max(least, own_nice(job)) - job.details->nice;
}

void TopJobs::forget_past(std::unordered_set<std::uint32_t>& changed) {
    std::erase_if(gainers_,
                  [](const auto& gainer) { return find_job_record(gainer.first) == nullptr; });
    std::erase_if(followers_, [&](const auto& follower) {
        const job_record* top = find_job_record(follower.second.top_job);
        const bool is_past = top == nullptr || !IS_JOB_PENDING(top) || top->priority == 0;
        if (is_past) {
            changed.insert(follower.first);
        }
        return is_past;
    });
}

} // namespace fathom::slurm

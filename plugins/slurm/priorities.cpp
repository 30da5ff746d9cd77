// Lifts the priorities of pending jobs, and puts Slurm's own back.
#include "plugins/slurm/priorities.hpp"

#include "plugins/slurm/controller.hpp"
#include "plugins/slurm/factors.hpp"
#include "select/live/thresholds.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

// After this long without a reading, no planner is at work.
constexpr Seconds longest_pass{60};

bool backfill_has_queue_from_before(Timestamp time) {
    return slurmctld_diag_stats.bf_active != 0 &&
           Timestamp(Seconds(slurmctld_diag_stats.bf_when_last_cycle)) <= time;
}

// The priority from which Slurm reserves nodes for the job.
std::uint32_t threshold_of(std::uint32_t job_id) {
    job_record* job = find_job_record(job_id);
    if (const auto own = job != nullptr ? acct_policy_get_prio_thresh(job, false) : 0; own != 0) {
        return own;
    }
    constexpr std::string_view key = "bf_min_prio_reserve=";
    const char* found = xstrcasestr(slurm_conf.sched_params, key.data());
    return found != nullptr ? std::strtoul(found + key.size(), nullptr, 10) : 0;
}

} // namespace

bool Priorities::are_sticky() {
    return !is_multifactor() || only_increases();
}

void Priorities::begin() {
    read_ = now();
    to_read_ = std::exchange(changed_, {});
    top_jobs_.forget_past(to_read_);
    for (auto known = entries_.begin(); known != entries_.end();) {
        LiftedJob& entry = known->second;
        const job_record* job = find_job_record(known->first);
        if (job == nullptr || job->details == nullptr) {
            known = entries_.erase(known);
            continue;
        }
        const bool was_lifted = entry.is_lifted();
        const bool is_as_left = entry.follow(*job);
        const bool is_settled = was_lifted ? is_as_left && IS_JOB_PENDING(job)
                                           : is_as_left || job->priority <= entry.stock;
        is_disturbed_ =
            is_disturbed_ || !is_settled || (entry.is_accounted && has_accounting_row(*job));
        // It stays for one more reading, which finds the tasks that have a copy of its lift.
        const bool was_spent = entry.is_spent;
        entry.is_spent = is_settled && !entry.is_lifted() &&
                         !(entry.is_accounted && job->db_index != 0) &&
                         !backfill_has_queue_from_before(entry.last_lifted);
        known = was_spent && entry.is_spent ? entries_.erase(known) : std::next(known);
    }
}

LiftedJob* Priorities::entry_of(const job_record& job) {
    if (const auto known = entries_.find(job.job_id); known != entries_.end()) {
        return &known->second;
    }
    // A task that was split off its array has a copy of the array's priorities.
    const auto array = entries_.find(job.array_job_id);
    if (array == entries_.end() || !is_computed(job)) {
        return nullptr;
    }
    std::optional<LiftedJob> copy = array->second.copy_in(job);
    if (!copy) {
        return nullptr;
    }
    is_disturbed_ = true;
    return &entries_.emplace(job.job_id, std::move(*copy)).first->second;
}

std::uint32_t Priorities::stock_of(const job_record& job, const char* partition,
                                   std::uint32_t current) {
    const LiftedJob* entry = entry_of(job);
    return entry != nullptr && is_computed(job) ? entry->stock_in(job, partition, current)
                                                : current;
}

bool Priorities::differ_from(std::span<const live::Lift> lifts) const {
    return is_disturbed_ || !std::ranges::equal(lifts, applied_);
}

void Priorities::lift(job_record& job, const std::string& partition, std::uint32_t priority) {
    if (IS_JOB_PENDING((&job)) && is_computed(job)) {
        entries_.try_emplace(job.job_id, job).first->second.raise(job, partition, priority);
    }
}

void Priorities::apply(std::span<const live::Lift> lifts,
                       std::span<const live::PartitionView> partitions) {
    for (auto& [job_id, entry] : entries_) {
        if (job_record* job = find_job_record(job_id)) {
            entry.put_back(*job);
        }
    }
    applied_.assign(lifts.begin(), lifts.end());
    is_disturbed_ = false;
    for (const live::Lift& wanted : live::below_thresholds(lifts, threshold_of)) {
        if (changing_.contains(wanted.job_id) || changed_.contains(wanted.job_id)) {
            is_disturbed_ = true;
        } else if (job_record* job = find_job_record(wanted.job_id)) {
            lift(*job, partitions[wanted.partition].name, wanted.priority);
        }
    }
}

void Priorities::restore(job_record& job) {
    if (LiftedJob* entry = entry_of(job)) {
        is_disturbed_ = true;
        entry->put_back(job);
    }
}

void Priorities::restore_all() {
    if (entries_.empty()) {
        return;
    }
    // Tasks first, while their array still tells what was lifted.
    for_each<job_record>(job_list, [&](const job_record& job) { entry_of(job); });
    for (auto& [job_id, entry] : entries_) {
        if (job_record* job = find_job_record(job_id)) {
            entry.put_back(*job);
        }
    }
    is_disturbed_ = true;
    schedule_job_save();
}

void Priorities::restore(const live::Ledger& ledger) {
    std::vector<live::SavedJob> jobs;
    for_each<job_record>(job_list, [&](const job_record& job) {
        if (is_computed(job)) {
            jobs.push_back({job.job_id, job.array_job_id, job.priority});
        }
    });
    for (const auto& [job_id, stock] : live::lifted_among(jobs, ledger, !is_multifactor())) {
        find_job_record(job_id)->priority = stock;
        schedule_job_save();
    }
}

void Priorities::begin_change(job_record& job) {
    restore(job);
    changing_.insert(job.job_id);
    if (LiftedJob* entry = entry_of(job)) {
        entry->compare_request(job);
    }
}

void Priorities::end_change(std::uint32_t job_id) {
    changing_.erase(changing_.find(job_id));
    if (now() - read_ < longest_pass) {
        changed_.insert(job_id);
    }
    const auto known = entries_.find(job_id);
    if (job_record* job = known != entries_.end() ? find_job_record(job_id) : nullptr) {
        known->second.put_back(*job);
        known->second.compare_request(*job);
    }
}

bool Priorities::has_void_lift(std::uint32_t job_id) const {
    const auto known = entries_.find(job_id);
    return known != entries_.end() &&
           (changing_.contains(job_id) || backfill_has_queue_from_before(known->second.changed));
}

} // namespace fathom::slurm

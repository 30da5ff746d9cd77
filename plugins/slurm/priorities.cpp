// Lifts the priorities of pending jobs, and puts Slurm's own back.
#include "plugins/slurm/priorities.hpp"

#include <algorithm>

#include "plugins/slurm/factors.hpp"

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

// Not held, and not set by an admin.
bool is_computed(const job_record& job) {
    return job.priority != 0 && job.direct_set_prio == 0 && job.details != nullptr;
}

// Where the job's priority in a partition is kept, or null if it has left the partition.
std::uint32_t* priority_in(job_record& job, std::string_view name) {
    std::uint32_t* found = nullptr;
    for_each_partition(job, [&](const part_record_t& partition, std::uint32_t& priority) {
        found = partition.name == name ? &priority : found;
    });
    return found;
}

} // namespace

bool Priorities::are_sticky() {
    return !is_multifactor() || only_increases();
}

void Priorities::begin() {
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.seen != reading_; });
    astray_.clear();
    ++reading_;
}

std::uint32_t Priorities::stock_of(const job_record& job, const char* partition,
                                   std::uint32_t current) {
    auto known = entries_.find(job.job_id);
    if (known == entries_.end() && job.array_job_id != 0) {
        // A task that was split off its array has a copy of the array's priority.
        const auto array = entries_.find(job.array_job_id);
        if (array != entries_.end() && array->second.last_lift == current) {
            Entry copy = array->second;
            copy.lifted = false;
            known = entries_.emplace(job.job_id, copy).first;
        }
    }
    if (known == entries_.end() || !is_computed(job)) {
        return current;
    }
    Entry& entry = known->second;
    entry.seen = reading_;
    if (priorities_by_partition(job) != nullptr) {
        if (entry.partition != partition) {
            return current;
        }
        entry.stock = entry.lifted && current == entry.last_lift ? entry.stock : current;
    } else if (const auto sum = sum_of_factors(job)) {
        entry.stock = only_increases() ? std::max(entry.stock, *sum) : *sum;
    } else {
        entry.stock += entry.nice - job.details->nice;
    }
    entry.nice = job.details->nice;
    if (current != (entry.lifted ? entry.last_lift : entry.stock)) {
        astray_.push_back(job.job_id);
    }
    return entry.stock;
}

void Priorities::note_running(const job_record& job) {
    const auto known = entries_.find(job.job_id);
    if (known != entries_.end() && is_computed(job) && job.priority == known->second.last_lift &&
        job.priority != known->second.stock) {
        known->second.seen = reading_;
        astray_.push_back(job.job_id);
    }
}

bool Priorities::differ_from(std::span<const live::Lift> lifts) const {
    return is_disturbed_ || !astray_.empty() || !std::ranges::equal(lifts, applied_);
}

void Priorities::put_back(job_record& job, Entry& entry) {
    entry.lifted = false;
    if (!is_computed(job)) {
        return;
    }
    if (priorities_by_partition(job) == nullptr) {
        const bool is_ours = IS_JOB_PENDING((&job)) || job.priority == entry.last_lift;
        job.priority = is_ours ? entry.stock : job.priority;
        return;
    }
    // Slurm copies the priority of each partition that it tries into the job's own.
    for (std::uint32_t* priority : {priority_in(job, entry.partition), &job.priority}) {
        if (priority != nullptr && *priority == entry.last_lift) {
            *priority = entry.stock;
        }
    }
}

void Priorities::lift(job_record& job, const std::string& partition, std::uint32_t priority) {
    std::uint32_t* place = priority_in(job, partition);
    if (!IS_JOB_PENDING((&job)) || !is_computed(job) || place == nullptr) {
        return;
    }
    entries_[job.job_id] = {.partition = partition,
                            .stock = *place,
                            .nice = job.details->nice,
                            .last_lift = priority,
                            .lifted = true,
                            .seen = reading_};
    *place = priority;
}

void Priorities::apply(std::span<const live::Lift> lifts,
                       std::span<const live::PartitionView> partitions) {
    const auto put_back_job = [&](std::uint32_t job_id) {
        if (job_record* job = find_job_record(job_id)) {
            restore(*job);
        }
    };
    std::ranges::for_each(applied_, put_back_job, &live::Lift::job_id);
    std::ranges::for_each(astray_, put_back_job);
    astray_.clear();
    applied_.assign(lifts.begin(), lifts.end());
    for (const live::Lift& wanted : lifts) {
        if (job_record* job = find_job_record(wanted.job_id)) {
            put_back_job(wanted.job_id);
            lift(*job, partitions[wanted.partition].name, wanted.priority);
        }
    }
    is_disturbed_ = false;
}

void Priorities::restore(job_record& job) {
    if (const auto known = entries_.find(job.job_id); known != entries_.end()) {
        is_disturbed_ = true;
        put_back(job, known->second);
    }
}

void Priorities::restore_all() {
    for (auto& [job_id, entry] : entries_) {
        if (job_record* job = find_job_record(job_id)) {
            for_each_partition(*job, [&](const part_record_t& partition, std::uint32_t priority) {
                stock_of(*job, partition.name, priority);
            });
            put_back(*job, entry);
        }
    }
    applied_.clear();
    astray_.clear();
    if (!entries_.empty()) {
        schedule_job_save();
    }
}

void Priorities::restore(const live::Ledger& ledger) {
    for (const auto& [job_id, stock] : ledger) {
        job_record* job = find_job_record(job_id);
        if (job != nullptr && is_computed(*job) && job->priority > stock) {
            job->priority = stock;
            schedule_job_save();
        }
    }
}

} // namespace fathom::slurm

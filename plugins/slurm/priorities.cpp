// Lifts the priorities of pending jobs, and puts Slurm's own back.
#include "plugins/slurm/priorities.hpp"

#include <algorithm>
#include <utility>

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
    std::erase_if(entries_, [](const auto& entry) {
        const job_record* job = find_job_record(entry.first);
        return job == nullptr || !IS_JOB_PENDING(job) || !is_computed(*job);
    });
    astray_.clear();
}

Priorities::Entry* Priorities::entry_of(const job_record& job) {
    if (const auto known = entries_.find(job.job_id); known != entries_.end()) {
        return &known->second;
    }
    // A task that was split off its array has a copy of the array's priorities.
    const auto array = entries_.find(job.array_job_id);
    if (array == entries_.end() ||
        std::ranges::count(array->second, job.priority, &Place::last_lift) == 0) {
        return nullptr;
    }
    astray_.push_back(job.job_id);
    return &entries_.emplace(job.job_id, Entry(array->second)).first->second;
}

std::uint32_t Priorities::stock_of(const job_record& job, const char* partition,
                                   std::uint32_t current) {
    Entry* entry = entry_of(job);
    if (entry == nullptr || !is_computed(job)) {
        return current;
    }
    const bool is_by_partition = priorities_by_partition(job) != nullptr;
    const auto place =
        is_by_partition ? std::ranges::find(*entry, partition, &Place::partition) : entry->begin();
    if (place == entry->end()) {
        return current;
    }
    if (is_by_partition) {
        place->stock = place->lifted && current == place->last_lift ? place->stock : current;
    } else if (const auto sum = sum_of_factors(job)) {
        place->stock = only_increases() ? std::max(place->stock, *sum) : *sum;
    } else {
        place->stock += place->nice - job.details->nice;
    }
    place->nice = job.details->nice;
    if (current != (place->lifted ? place->last_lift : place->stock)) {
        astray_.push_back(job.job_id);
    }
    return place->stock;
}

bool Priorities::differ_from(std::span<const live::Lift> lifts) const {
    return is_disturbed_ || !astray_.empty() || !std::ranges::equal(lifts, applied_);
}

void Priorities::put_back(job_record& job, Place& place) {
    place.lifted = false;
    if (!is_computed(job)) {
        return;
    }
    if (priorities_by_partition(job) == nullptr) {
        const bool is_ours = IS_JOB_PENDING((&job)) || job.priority == place.last_lift;
        job.priority = is_ours ? place.stock : job.priority;
        return;
    }
    // Slurm copies the priority of each partition that it tries into the job's own.
    for (std::uint32_t* priority : {priority_in(job, place.partition), &job.priority}) {
        if (priority != nullptr && *priority == place.last_lift) {
            *priority = place.stock;
        }
    }
}

void Priorities::lift(job_record& job, const std::string& partition, std::uint32_t priority) {
    std::uint32_t* current = priority_in(job, partition);
    if (!IS_JOB_PENDING((&job)) || !is_computed(job) || current == nullptr) {
        return;
    }
    Entry& entry = entries_[job.job_id];
    // Under priority/basic a job has one priority for all its partitions. Each lift is as high as
    // the job may go in that partition, so the lowest holds.
    auto place = priorities_by_partition(job) != nullptr
                     ? std::ranges::find(entry, partition, &Place::partition)
                     : entry.begin();
    if (place == entry.end()) {
        place = entry.insert(place, {.partition = partition});
    }
    if (place->lifted) {
        priority = std::min(priority, place->last_lift);
    } else {
        place->stock = *current;
    }
    place->nice = job.details->nice;
    place->last_lift = priority;
    place->lifted = true;
    *current = priority;
}

void Priorities::apply(std::span<const live::Lift> lifts,
                       std::span<const live::PartitionView> partitions) {
    const auto put_back_job = [&](std::uint32_t job_id) {
        if (job_record* job = find_job_record(job_id)) {
            restore(*job);
        }
    };
    std::ranges::for_each(applied_, put_back_job, &live::Lift::job_id);
    std::ranges::for_each(std::exchange(astray_, {}), put_back_job);
    std::ranges::for_each(lifts, put_back_job, &live::Lift::job_id);
    applied_.assign(lifts.begin(), lifts.end());
    for (const live::Lift& wanted : lifts) {
        if (job_record* job = find_job_record(wanted.job_id)) {
            lift(*job, partitions[wanted.partition].name, wanted.priority);
        }
    }
    is_disturbed_ = false;
}

void Priorities::restore(job_record& job) {
    if (Entry* entry = entry_of(job)) {
        is_disturbed_ = true;
        for (Place& place : *entry) {
            put_back(job, place);
        }
    }
}

void Priorities::restore_all() {
    for (const auto& [job_id, entry] : entries_) {
        if (job_record* job = find_job_record(job_id)) {
            for_each_partition(*job, [&](const part_record_t& partition, std::uint32_t priority) {
                stock_of(*job, partition.name, priority);
            });
            restore(*job);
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

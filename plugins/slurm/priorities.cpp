// Lifts the priorities of pending jobs, and puts Slurm's own back.
#include "plugins/slurm/priorities.hpp"

#include "plugins/slurm/controller.hpp"
#include "plugins/slurm/factors.hpp"
#include "select/live/thresholds.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "plugins/slurm/internals.hpp"

extern "C" int jobacct_storage_g_job_start(void* connection, job_record_t* job);

namespace fathom::slurm {
namespace {

// After this long without a reading, no planner is at work.
constexpr Seconds longest_pass{60};

// Not held, and not set by an admin.
bool is_computed(const job_record& job) {
    return job.priority != 0 && job.direct_set_prio == 0 && job.details != nullptr;
}

// Where the job's priority in a partition is kept, or null if it has left the partition.
std::uint32_t* priority_in(const job_record& job, std::string_view name) {
    std::uint32_t* found = nullptr;
    for_each_partition(const_cast<job_record&>(job),
                       [&](const part_record_t& partition, std::uint32_t& priority) {
                           found = found == nullptr && partition.name == name ? &priority : found;
                       });
    return found;
}

// Changes with what a job has earned its lift by, and not with such as its comment.
std::size_t request_hash(const job_record& job) {
    const std::span tres(job.tres_req_cnt, job.tres_req_cnt != nullptr ? slurmctld_tres_cnt : 0);
    return std::hash<std::string>()(fmt::format("{} {} {} {} {} {}", job.time_limit, job.qos_id,
                                                job.assoc_id,
                                                job.details != nullptr ? job.details->nice : 0,
                                                text_of(job.partition), fmt::join(tres, " ")));
}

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

// Until 24.05, slurmdbd hears of a job some seconds late, from a thread that may find it lifted.
// The job's row has the index 0 before that, and NO_VAL64 meanwhile.
bool has_accounting_row(const job_record& job) {
    return job.db_index != 0 && job.db_index != NO_VAL64;
}

// slurmdbd takes a priority only from a message that has no index. As a pending job, one that was
// cancelled is given no start, and slurmdbd never sets a state back.
void account_again(job_record& job) {
    const bool has_run = job.nodes != nullptr && *job.nodes != '\0';
    if (has_run || is_stopping()) {
        return;
    }
    const std::uint32_t state = std::exchange(job.job_state, JOB_PENDING);
    const std::uint64_t index = std::exchange(job.db_index, NO_VAL64);
    jobacct_storage_g_job_start(acct_db_conn, &job);
    job.db_index = index;
    job.job_state = state;
}

} // namespace

bool Priorities::are_sticky() {
    return !is_multifactor() || only_increases();
}

// Takes in what Slurm has done to the job, and says whether its priorities are as they were left.
bool Priorities::Entry::follow(const job_record& job) {
    last_lifted = is_lifted() ? now() : last_lifted;
    if (!is_computed(job)) {
        return !is_lifted();
    }
    const std::int64_t nicer =
        std::int64_t{job.details->nice} - std::exchange(nice, job.details->nice);
    const auto sum = sum_of_factors(job);
    if (sum && !only_increases()) {
        stock = *sum;
    } else {
        // Slurm may have lowered it by any amount, but has raised it only by these two.
        const auto most = std::max<std::int64_t>({stock - nicer, sum.value_or(0), 1});
        stock = std::min<std::int64_t>(job.priority, most);
    }
    if (priorities_by_partition(job) == nullptr) {
        return std::exchange(places, {}).empty() && job.priority == (lift != 0 ? lift : stock);
    }
    const std::size_t recomputed = std::erase_if(places, [&](const Place& place) {
        const std::uint32_t* priority = priority_in(job, place.partition);
        return priority == nullptr || *priority != place.lift;
    });
    return recomputed == 0 && std::exchange(lift, 0) == 0;
}

void Priorities::Entry::put_back(job_record& job) {
    write_stock(job);
    if (has_accounting_row(job) && std::exchange(is_accounted, false)) {
        account_again(job);
    }
}

void Priorities::Entry::write_stock(job_record& job) {
    follow(job);
    lift = 0;
    const std::vector<Place> lifted = std::exchange(places, {});
    if (!is_computed(job)) {
        return;
    }
    if (priorities_by_partition(job) == nullptr) {
        job.priority = std::min(job.priority, stock);
        return;
    }
    for (const Place& place : lifted) {
        *priority_in(job, place.partition) = place.stock;
    }
    // Slurm copies the priority of each partition that it tries into the job's own.
    if (const auto* own =
            job.part_ptr != nullptr ? priority_in(job, job.part_ptr->name) : nullptr) {
        job.priority = std::min(job.priority, *own);
    }
}

void Priorities::Entry::compare_request(const job_record& job) {
    const std::size_t hash = request_hash(job);
    changed = std::exchange(request, hash).value_or(hash) != hash ? now() : changed;
}

void Priorities::begin() {
    read_ = now();
    to_read_ = std::exchange(changed_, {});
    top_jobs_.forget_past(to_read_);
    for (auto known = entries_.begin(); known != entries_.end();) {
        Entry& entry = known->second;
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

Priorities::Entry* Priorities::entry_of(const job_record& job) {
    if (const auto known = entries_.find(job.job_id); known != entries_.end()) {
        return &known->second;
    }
    // A task that was split off its array has a copy of the array's priorities.
    const auto array = entries_.find(job.array_job_id);
    if (array == entries_.end() || !is_computed(job)) {
        return nullptr;
    }
    Entry copy = array->second;
    copy.is_accounted = !has_accounting_row(job);
    for (Place& place : copy.places) {
        const std::uint32_t* priority = priority_in(job, place.partition);
        place.lift = priority != nullptr && *priority > place.stock ? *priority : 0;
    }
    copy.follow(job);
    if (copy.places.empty() && job.priority <= copy.stock) {
        return nullptr;
    }
    is_disturbed_ = true;
    return &entries_.emplace(job.job_id, std::move(copy)).first->second;
}

std::uint32_t Priorities::stock_of(const job_record& job, const char* partition,
                                   std::uint32_t current) {
    const Entry* entry = entry_of(job);
    if (entry == nullptr || !is_computed(job)) {
        return current;
    }
    if (priorities_by_partition(job) == nullptr) {
        return entry->stock;
    }
    const auto place = std::ranges::find(entry->places, partition, &Place::partition);
    return place != entry->places.end() ? place->stock : current;
}

bool Priorities::differ_from(std::span<const live::Lift> lifts) const {
    return is_disturbed_ || !std::ranges::equal(lifts, applied_);
}

void Priorities::lift(job_record& job, const std::string& partition, std::uint32_t priority) {
    std::uint32_t* current = priority_in(job, partition);
    if (!IS_JOB_PENDING((&job)) || !is_computed(job) || current == nullptr) {
        return;
    }
    if (!entries_.contains(job.job_id)) {
        entries_[job.job_id] = {.stock = job.priority, .nice = job.details->nice};
    }
    Entry& entry = entries_[job.job_id];
    entry.is_spent = false;
    entry.is_accounted = entry.is_accounted || job.db_index == 0;
    if (priorities_by_partition(job) == nullptr) {
        // Under priority/basic one priority serves all of a job's partitions, so the lowest holds.
        entry.lift =
            std::max(entry.lift != 0 ? std::min(entry.lift, priority) : priority, entry.stock);
        *current = entry.lift;
    } else if (priority > *current &&
               std::ranges::count(entry.places, partition, &Place::partition) == 0) {
        entry.places.push_back({partition, std::exchange(*current, priority), priority});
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
    if (Entry* entry = entry_of(job)) {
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
    if (Entry* entry = entry_of(job)) {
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

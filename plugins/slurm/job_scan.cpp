// Tells which of slurmctld's jobs are worth reading again.
#include "plugins/slurm/job_scan.hpp"

#include <algorithm>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

constexpr std::size_t fewest_turns = 500;
constexpr std::size_t scans_for_all_turns = 16;

// Jobs are fetched into the cache this many ahead.
constexpr std::size_t ahead = 8;
constexpr std::size_t cache_line = 64;

template <typename... Records>
void prefetch(const Records*... records) {
    const auto fetch = [](const void* record, std::size_t size) {
        for (std::size_t offset = 0; offset < size; offset += cache_line) {
            __builtin_prefetch(static_cast<const char*>(record) + offset);
        }
    };
    (fetch(static_cast<const void*>(records), sizeof(Records)), ...);
}

template <typename Visit>
auto with_telling_fields(const job_record& job, Visit visit) {
    return visit(job.array_recs, job.job_id, job.job_state, job.last_sched_eval, job.next_step_id,
                 job.part_ptr, job.priority, job.state_reason, job.time_limit, job.total_cpus);
}

std::uint64_t signature_of(const job_record& job) {
    std::uint64_t sum = slurm_conf.last_update + last_part_update;
    with_telling_fields(job, [&](const auto&... fields) {
        ((sum = (sum + 1) * 0x100000001b3 ^ std::hash<std::decay_t<decltype(fields)>>()(fields)),
         ...);
    });
    return sum;
}

// Epilogs run on, and arrays shrink, with no change in the job's record.
bool is_always_due(const job_record& job) {
    return IS_JOB_COMPLETING((&job)) || job.array_recs != nullptr;
}

} // namespace

void JobScan::compare() {
    std::swap(entries_, earlier_);
    entries_.clear();
    for_each<job_record>(job_list, [&](job_record& job) { entries_.push_back({&job}); });

    // Slurm adds jobs at the end of its list, so the two scans are in the same order. A new job may
    // have the memory of one that has gone, but not its signature.
    std::size_t earlier = 0;
    dropped_.clear();
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        if (index + ahead < entries_.size()) {
            with_telling_fields(*entries_[index + ahead].job,
                                [](const auto&... fields) { prefetch(&fields...); });
        }
        Entry& entry = entries_[index];
        while (earlier < earlier_.size() && earlier_[earlier].job != entry.job) {
            dropped_.push_back(earlier_[earlier++].id);
        }
        entry.id = entry.job->job_id;
        entry.signature = signature_of(*entry.job);
        entry.is_due = earlier == earlier_.size() ||
                       earlier_[earlier].signature != entry.signature || is_always_due(*entry.job);
        // When Slurm splits a task off an array, the task keeps the record and gets a new id.
        if (earlier < earlier_.size() && earlier_[earlier++].id != entry.id) {
            dropped_.push_back(earlier_[earlier - 1].id);
        }
    }
    for (const Entry& entry : std::span(earlier_).subspan(earlier)) {
        dropped_.push_back(entry.id);
    }

    const std::size_t turns = std::max(fewest_turns, entries_.size() / scans_for_all_turns);
    for (std::size_t count = 0; count < std::min(turns, entries_.size()); ++count) {
        turn_ = (turn_ + 1) % entries_.size();
        entries_[turn_].is_due = true;
    }
}

std::span<const JobScan::Entry> JobScan::next(const std::function<bool(std::uint32_t)>& wanted) {
    compare();
    due_.clear();
    for (Entry& entry : entries_) {
        entry.is_due = entry.is_due || (wanted && wanted(entry.id));
        if (entry.is_due) {
            due_.push_back(entry.job);
        }
    }
    return entries_;
}

void JobScan::fetch_ahead_of(std::size_t index) const {
    if (index + 2 * ahead < due_.size()) {
        prefetch(due_[index + 2 * ahead]);
        const job_record& job = *due_[index + ahead];
        prefetch(job.details, job.prio_factors, job.tres_req_cnt, job.name, job.licenses);
    }
}

} // namespace fathom::slurm

// The stock priorities of one job that is lifted, or lately was.
#include "plugins/slurm/lifted_job.hpp"

#include "plugins/slurm/controller.hpp"
#include "plugins/slurm/factors.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "plugins/slurm/internals.hpp"

extern "C" int jobacct_storage_g_job_start(void* connection, job_record_t* job);

namespace fathom::slurm {
namespace {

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

bool is_computed(const job_record& job) {
    return job.priority != 0 && job.direct_set_prio == 0 && job.details != nullptr;
}

// Until 24.05, slurmdbd hears of a job some seconds late, from a thread that may find it lifted.
// The job's row has the index 0 before that, and NO_VAL64 meanwhile.
bool has_accounting_row(const job_record& job) {
    return job.db_index != 0 && job.db_index != NO_VAL64;
}

LiftedJob::LiftedJob(const job_record& job) : stock(job.priority), nice(job.details->nice) {}

std::optional<LiftedJob> LiftedJob::copy_in(const job_record& job) const {
    LiftedJob copy = *this;
    copy.is_accounted = !has_accounting_row(job);
    for (Place& place : copy.places) {
        const std::uint32_t* priority = priority_in(job, place.partition);
        place.lift = priority != nullptr && *priority > place.stock ? *priority : 0;
    }
    copy.follow(job);
    if (copy.places.empty() && job.priority <= copy.stock) {
        return std::nullopt;
    }
    return copy;
}

std::uint32_t LiftedJob::stock_in(const job_record& job, const char* partition,
                                  std::uint32_t current) const {
    if (priorities_by_partition(job) == nullptr) {
        return stock;
    }
    const auto place = std::ranges::find(places, partition, &Place::partition);
    return place != places.end() ? place->stock : current;
}

void LiftedJob::raise(job_record& job, const std::string& partition, std::uint32_t priority) {
    std::uint32_t* current = priority_in(job, partition);
    if (current == nullptr) {
        return;
    }
    is_spent = false;
    is_accounted = is_accounted || job.db_index == 0;
    if (priorities_by_partition(job) == nullptr) {
        lift = std::max(priority, stock);
        *current = lift;
    } else if (priority > *current &&
               std::ranges::count(places, partition, &Place::partition) == 0) {
        places.push_back({partition, std::exchange(*current, priority), priority});
    }
}

bool LiftedJob::follow(const job_record& job) {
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

void LiftedJob::put_back(job_record& job) {
    write_stock(job);
    if (has_accounting_row(job) && std::exchange(is_accounted, false)) {
        account_again(job);
    }
}

void LiftedJob::write_stock(job_record& job) {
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

void LiftedJob::compare_request(const job_record& job) {
    const std::size_t hash = request_hash(job);
    changed = std::exchange(request, hash).value_or(hash) != hash ? now() : changed;
}

} // namespace fathom::slurm

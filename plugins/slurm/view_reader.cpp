// Copies the queue and the machine out of slurmctld.
#include "plugins/slurm/view_reader.hpp"

#include "plugins/slurm/factors.hpp"
#include "plugins/slurm/requests.hpp"
#include "select/job.hpp"
#include "select/job_kind.hpp"

#include <algorithm>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

// Ends that are kept for a planner that has stalled.
constexpr std::size_t most_ended = 100'000;

// An epilog that takes longer is taken to be stuck, and no longer excuses a refusal.
constexpr Seconds longest_release{30};

// The lock on associations, QOS and TRES, which comes after slurmctld's own.
class AccountingLock {
public:
    AccountingLock() { assoc_mgr_lock(&locks_); }
    AccountingLock(const AccountingLock&) = delete;
    AccountingLock& operator=(const AccountingLock&) = delete;
    ~AccountingLock() { assoc_mgr_unlock(&locks_); }

private:
    assoc_mgr_lock_t locks_{.assoc = READ_LOCK, .qos = READ_LOCK, .tres = READ_LOCK};
};

Timestamp time_at(time_t time) {
    return Timestamp(Seconds(time));
}

Seconds limit_of(const job_record& job, const part_record_t& partition) {
    std::uint32_t minutes = job.time_limit != NO_VAL ? job.time_limit : partition.default_time;
    minutes = minutes != NO_VAL ? minutes : partition.max_time;
    return std::clamp<Seconds>(std::chrono::minutes(minutes), Seconds(1), select::no_limit);
}

std::uint32_t startable_tasks(const job_record& job) {
    const auto* array = job.array_recs;
    if (array == nullptr || job.array_task_id != NO_VAL) {
        return 1;
    }
    const std::uint32_t allowed = array->max_run_tasks > array->tot_run_tasks
                                      ? array->max_run_tasks - array->tot_run_tasks
                                      : 1;
    return std::max(
        array->max_run_tasks == 0 ? array->task_cnt : std::min(array->task_cnt, allowed), 1U);
}

bool waits_its_turn(std::uint32_t reason) {
    return reason == WAIT_NO_REASON || reason == WAIT_PRIORITY || reason == WAIT_RESOURCES;
}

// Only reasons that Slurm keeps up to date count. Others, such as ReqNodeNotAvail, stay until the
// job comes first again, which it never would if they kept it out of the plan.
std::string_view obstacle_of(job_record& job, Timestamp now) {
    const std::uint32_t reason = job.state_reason;
    if (job.priority == 0) {
        return reason_name(waits_its_turn(reason) ? std::uint32_t{WAIT_HELD} : reason);
    }
    if (IS_JOB_COMPLETING((&job)) || time_at(job.details->begin_time) > now) {
        return reason_name(WAIT_TIME);
    }
    // Reserved nodes are in no pool, and Slurm puts their jobs first whatever their priority.
    if (job.resv_name != nullptr) {
        return reason_name(WAIT_RESERVATION);
    }
    if (waits_its_turn(reason)) {
        return {};
    }
    const bool is_obstructed = job.details->begin_time == 0 || reason == WAIT_DEPENDENCY ||
                               reason == WAIT_DEP_INVALID || reason == FAIL_ACCOUNT ||
                               reason == FAIL_QOS || is_at_an_accounting_limit(job) ||
                               is_at_a_partition_limit(job);
    return is_obstructed ? reason_name(reason) : std::string_view();
}

// Under assoc_limit_stop such a job holds up its partition. Slurm tests limits on the number of
// jobs and on their time before it looks for nodes, and passes over a job that is at one of those.
bool is_at_a_limit_of_resources(job_record& job) {
    constexpr std::array<std::uint32_t, 9> tested_first{
        WAIT_ASSOC_GRP_JOB,        WAIT_ASSOC_GRP_WALL,         WAIT_ASSOC_MAX_JOBS,
        WAIT_QOS_GRP_JOB,          WAIT_ASSOC_MAX_WALL_PER_JOB, WAIT_QOS_GRP_WALL,
        WAIT_QOS_MAX_JOB_PER_ACCT, WAIT_QOS_MAX_JOB_PER_USER,   WAIT_QOS_MAX_WALL_PER_JOB};
    return is_at_an_accounting_limit(job) &&
           std::ranges::count(tested_first, job.state_reason) == 0;
}

// Fewer nodes to choose from could give these jobs less than they asked for. A heterogeneous job
// is even requeued if one component is refused after another has started.
bool has_own_placement(const job_record& job) {
    const auto& details = *job.details;
    return details.req_node_bitmap != nullptr || job.resv_name != nullptr || job.het_job_id != 0 ||
           details.max_nodes > details.min_nodes || details.contiguous != 0 ||
           job.req_switch != 0 || (job.bit_flags & SPREAD_JOB) != 0;
}

bool is_readable(const job_record& job) {
    return job.details != nullptr && job.part_ptr != nullptr && !IS_JOB_REVOKED((&job));
}

} // namespace

live::JobView ViewReader::view_of(const job_record& job, const SlurmPartition& partition) {
    const time_t begin = job.details->begin_time;
    live::JobView view{
        .id = job.job_id,
        .array_id = job.array_job_id,
        .het_id = job.het_job_id,
        .user = job.user_id,
        .name_hash = select::kind_of(job.name != nullptr ? job.name : ""),
        .limit = limit_of(job, partition.record),
        .submit = time_at(job.details->submit_time),
        .eligible = begin != 0 ? time_at(std::max(begin, job.details->submit_time)) : now(),
        .priority = job.priority,
        .share = shares_.position_of(job.assoc_id),
        .stock_placement = has_own_placement(job),
        .may_strand = job.batch_flag == 0 || job.details->features != nullptr ||
                      job.details->exc_node_bitmap != nullptr,
        .terms = terms_of(job),
    };
    view.pinned = !is_liftable(job) || preempts_by_priority(job, partition);
    preemption_.describe(job, partition, view);
    return view;
}

live::JobView& ViewReader::add_request(const job_record& job, const SlurmPartition& partition,
                                       live::JobTable& table) {
    const std::size_t first_use = table.uses.size();
    live::JobView view = view_of(job, partition);
    read_request(job, partition, machine_reader_, view, table.uses);
    return table.add(view, first_use);
}

live::JobView& ViewReader::add_request(const job_record& job, live::JobTable& table) {
    return add_request(job, {*job.part_ptr}, table);
}

live::JobView& ViewReader::add_allocation(const job_record& job, live::JobTable& table) {
    if (!is_readable(job)) {
        return table.add({.id = job.job_id}, table.uses.size());
    }
    const std::size_t first_use = table.uses.size();
    allocations_.add(job, table.uses);
    live::JobView& copy = table.add(view_of(job, {*job.part_ptr}), first_use);
    copy.partition = machine_reader_.index_of({*job.part_ptr});
    copy.whole_nodes = takes_whole_nodes(job, *job.part_ptr);
    copy.start = time_at(job.start_time + job.tot_sus_time);
    return copy;
}

void ViewReader::read_pending(job_record& job, live::View& view) {
    const bool holds_up = stops_at_limits_ && job.priority != 0 && is_at_a_limit_of_resources(job);
    const std::string_view obstacle = holds_up ? std::string_view() : obstacle_of(job, view.now);
    const std::size_t first_row = reading_.pending.jobs.size();
    std::size_t index = 0;
    for_each_partition(job, [&](const part_record_t& partition, std::uint32_t priority) {
        const auto highest = highest_of_several_qos(job, index++);
        const bool is_open = (partition.state_up & PARTITION_SCHED) != 0;
        if (!is_open && reading_.pending.jobs.size() > first_row) {
            return;
        }
        live::JobView& copy = add_request(job, {partition}, reading_.pending);
        copy.terms.constraint = constraints_.number_of(job);
        copy.tasks = startable_tasks(job);
        // As in Slurm, a job that MaxJobsAccrue or its like holds back gains no age.
        const time_t accrues = job.details->accrue_time;
        copy.eligible = std::max(copy.eligible, accrues != 0 ? time_at(accrues) : view.now);
        copy.evaluated = time_at(job.last_sched_eval);
        copy.obstacle = is_open ? obstacle : reason_name(WAIT_PART_DOWN);
        copy.priority = highest.value_or(priorities_.stock_of(job, partition.name, priority));
        copy.standing = standing_of(job, {partition});
        copy.standing.parts[live::Standing::nice] -= priorities_.top_jobs().extra_nice(job);
        copy.pinned = copy.pinned || holds_up;
        copy.has_one_priority = priorities_by_partition(job) == nullptr;
        copy.refused = job.state_reason != WAIT_NO_REASON && job.state_reason != WAIT_PRIORITY &&
                       job.state_reason != WAIT_BURST_BUFFER_STAGING;
        copy.holds_buffer = job.burst_buffer_state != nullptr &&
                            std::string_view(job.burst_buffer_state).ends_with("-in");
        // Under classic fair share, Slurm keeps a user's factor nowhere but in the jobs.
        if (const auto factor = fair_share_factor(job); factor && copy.share != live::no_share) {
            view.shares[copy.share].factor = *factor;
        }
    });
}

void ViewReader::read_job(job_record& job, live::View& view) {
    if (is_readable(job) && IS_JOB_PENDING((&job))) {
        read_pending(job, view);
    } else if (is_readable(job) && (IS_JOB_RUNNING((&job)) || IS_JOB_SUSPENDED((&job)))) {
        add_allocation(job, reading_.running);
    } else {
        reading_.others.push_back(job.job_id);
    }
    if (IS_JOB_COMPLETING((&job)) && !IS_JOB_PENDING((&job))) {
        view.releasing |= view.now - time_at(job.end_time) < longest_release;
    }
}

// Returns whether the positions of nodes and shares, and the bits of prey, mean what they did.
bool ViewReader::read_site(std::span<const std::string> managed, live::View& view) {
    machine_reader_.read(managed, machine_);
    view.share_weight = share_weight();
    view.half_life = Seconds(slurm_conf.priority_decay_hl);
    stops_at_limits_ = xstrcasestr(slurm_conf.sched_params, "assoc_limit_stop") != nullptr;
    const bool has_same_shares = shares_.read(view.shares);
    const Preemption earlier = std::exchange(preemption_, Preemption::read());
    return std::exchange(configured_, slurm_conf.last_update) == slurm_conf.last_update &&
           has_same_shares && earlier == preemption_ &&
           machine_.nodes.size() == view.machine.nodes.size();
}

void ViewReader::read(std::span<const std::string> managed, live::View& view,
                      const std::function<bool(std::uint32_t)>& is_chosen) {
    view.now = now();
    view.releasing = false;
    std::swap(view.ended, ended_);
    ended_.clear();
    reading_.clear();

    const AccountingLock lock;
    view.is_whole = !read_site(managed, view) || view.is_whole || constraints_.is_stale();
    if (view.is_whole) {
        constraints_ = {};
        scan_.reset();
        allocations_.forget();
    }
    priorities_.begin();
    for (const std::uint32_t heir : allocations_.take_heirs()) {
        scan_.note(heir);
    }
    scan_.next(
        [&](std::uint32_t job_id) { return priorities_.has_lifted(job_id) || is_chosen(job_id); });
    reading_.others.assign(scan_.dropped().begin(), scan_.dropped().end());
    scan_.for_each_due([&](job_record& job) { read_job(job, view); });
    machine_reader_.complete(machine_);
}

void ViewReader::read_rules(forecast::Scene& scene) {
    const AccountingLock lock;
    scene.rules = rules_.read(machine_);
    scene.constraints = constraints_.all();
}

void ViewReader::complete(live::View& view) {
    if (machine_ != view.machine) {
        view.machine = machine_;
        view.has_new_machine = true;
    }
    told_.tell(reading_, view);
}

void ViewReader::note_start(const job_record& job) {
    scan_.note(job.job_id);
}

void ViewReader::note_end(const job_record& job) {
    scan_.note(job.job_id);
    // A run that the system cut short says nothing of how long the job takes.
    const std::uint32_t state = job.job_state & JOB_STATE_BASE;
    const bool ran_its_course = state == JOB_COMPLETE || state == JOB_FAILED ||
                                state == JOB_TIMEOUT || state == JOB_CANCELLED || state == JOB_OOM;
    if (!ran_its_course || !is_readable(job) || ended_.jobs.size() >= most_ended) {
        return;
    }
    live::JobView& copy = add_request(job, ended_);
    copy.start = time_at(job.start_time);
    copy.end =
        std::clamp(time_at(job.end_time - job.tot_sus_time), copy.start, copy.start + copy.limit);
}

} // namespace fathom::slurm

// What slurmctld knows of a job whose run has ended, as the facts of its record.
#include "plugins/slurm/job_facts.hpp"

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

std::optional<Timestamp> time_of(time_t time) {
    return time > 0 ? std::optional(Timestamp(Seconds(time))) : std::nullopt;
}

std::string state_of(const job_record& job) {
    // Some of Slurm's paths have made a requeued job pending again before it leaves its nodes.
    if (IS_JOB_PENDING((&job))) {
        return "REQUEUED";
    }
    return job_state_string(job.job_state & JOB_STATE_BASE);
}

} // namespace

JobFacts facts_of(const job_record& job) {
    const bool ran = job.nodes != nullptr && job.nodes[0] != '\0';
    JobFacts facts{
        .key = {.job_id = job.job_id, .restarts = job.restart_cnt, .uid = job.user_id},
        .array_job_id = job.array_job_id,
        .array_task_id = job.array_job_id != 0 ? job.array_task_id : 0,
        .het_job_id = job.het_job_id,
        .het_job_offset = job.het_job_id != 0 ? job.het_job_offset : 0,
        .name = text_of(job.name),
        .user = text_of(job.user_name),
        .account = text_of(job.account),
        .partition = text_of(ran && job.part_ptr != nullptr ? job.part_ptr->name : job.partition),
        .qos = text_of(job.qos_ptr != nullptr ? job.qos_ptr->name : nullptr),
        .state = state_of(job),
        .wait_status = job.exit_code == NO_VAL ? 0 : static_cast<int>(job.exit_code),
        .start = ran ? time_of(job.start_time) : std::nullopt,
        .end = time_of(job.end_time),
        .node_list = text_of(job.nodes),
        .node_count = job.total_nodes,
        .cpu_count = job.total_cpus,
        .requested_tres = text_of(job.tres_fmt_req_str),
        .allocated_tres = text_of(job.tres_fmt_alloc_str),
    };
    if (job.details != nullptr) {
        facts.submit = Timestamp(Seconds(job.details->submit_time));
        facts.eligible = time_of(job.details->begin_time);
    }
    if (job.time_limit != NO_VAL && job.time_limit != INFINITE) {
        facts.time_limit = std::chrono::minutes(job.time_limit);
    }
    return facts;
}

} // namespace fathom::slurm

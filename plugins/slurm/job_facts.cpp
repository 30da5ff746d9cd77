// What slurmctld knows of a job and its steps, as it would tell slurmdbd.
#include "plugins/slurm/job_facts.hpp"

#include "common/record/merge.hpp"

#include <fmt/core.h>

#include <memory>

#include "plugins/slurm/internals.hpp"

#if FATHOM_SLURM_SINCE(24, 5)
#define operator slurm_operator // NOLINT(clang-diagnostic-keyword-macro): as in internals.hpp
extern "C" {
#include "src/stepmgr/stepmgr.h"
}
#undef operator
#endif

namespace fathom::slurm {
namespace {

std::optional<Timestamp> time_of(time_t time) {
    return time > 0 && time < NO_VAL ? std::optional(Timestamp(Seconds(time))) : std::nullopt;
}

int status_of(std::uint32_t code) {
    return code == NO_VAL ? 0 : static_cast<int>(code);
}

// Frees a string that Slurm made.
std::string taken(char* text) {
    const std::unique_ptr<char, void (*)(void*)> owner(text, xfree_ptr);
    return text_of(text);
}

std::string state_name(std::uint32_t state, uid_t canceller) {
    const std::string name = job_state_string(state & JOB_STATE_BASE);
    const bool is_named = (state & JOB_STATE_BASE) == JOB_CANCELLED && canceller != INFINITE;
    return is_named ? fmt::format("{} by {}", name, canceller) : name;
}

RunKey key_of(const job_record& job) {
    return {.job_id = job.job_id, .restarts = job.restart_cnt, .uid = job.user_id};
}

std::string array_tasks_of(const job_record& job) {
    if (job.array_task_id != NO_VAL || job.array_recs == nullptr ||
        job.array_recs->task_id_bitmap == nullptr) {
        return "";
    }
    const std::uint32_t at_once = job.array_recs->max_run_tasks;
    return taken(bit_fmt_full(job.array_recs->task_id_bitmap)) +
           (at_once > 0 ? fmt::format("%{}", at_once) : "");
}

JobFacts facts_with(const job_record& job, bool ran) {
    const std::uint64_t* counts = ran ? job.tres_alloc_cnt : job.tres_req_cnt;
    const char* no_qos = slurm_with_slurmdbd() ? "Unknown" : "";
    JobFacts facts{
        .key = key_of(job),
        .array_job_id = job.array_job_id,
        .array_task_id = job.array_job_id != 0 ? job.array_task_id : 0,
        .het_job_id = job.het_job_id,
        .het_job_offset = job.het_job_id != 0 ? job.het_job_offset : 0,
        .name = text_of(job.name),
        .user = text_of(job.user_name),
        .account = text_of(job.account),
        .partition = text_of(ran && job.part_ptr != nullptr ? job.part_ptr->name : job.partition),
        .qos = job.qos_ptr != nullptr ? text_of(job.qos_ptr->name) : no_qos,
        .state = state_name(job.job_state, job.requid),
        .start = ran ? time_of(job.start_time) : std::nullopt,
        .node_list = ran ? text_of(job.nodes) : "",
        .node_count = ran ? job.total_nodes : 0,
        .cpu_count =
            counts != nullptr ? static_cast<std::uint32_t>(counts[TRES_ARRAY_CPU]) : job.total_cpus,
        .requested_tres = text_of(job.tres_fmt_req_str),
        .allocated_tres = ran ? text_of(job.tres_fmt_alloc_str) : "",
        .gid = job.group_id,
        .cluster = text_of(slurm_conf.cluster_name),
        .array_tasks = array_tasks_of(job),
        .suspended = Seconds(job.tot_sus_time),
    };
    if (job.details != nullptr) {
        facts.submit = Timestamp(Seconds(job.details->submit_time));
        facts.eligible = time_of(job.details->begin_time);
        facts.work_folder = text_of(job.details->work_dir);
    }
    if (job.time_limit != NO_VAL && job.time_limit != INFINITE) {
        facts.time_limit = std::chrono::minutes(job.time_limit);
    }
    return facts;
}

void add_end(JobFacts& facts, const job_record& job) {
    facts.end = time_of(job.end_time).value_or(now());
    // Slurm's own failures set 1, which slurmdbd takes for an exit code and not for a signal.
    facts.wait_status = job.exit_code == 1 ? W_EXITCODE(1, 0) : status_of(job.exit_code);
    facts.derived_wait_status = status_of(job.derived_ec);
}

std::uint32_t cpus_in(const char* resources) {
    const std::uint64_t count =
        slurmdb_find_tres_count_in_string(const_cast<char*>(resources), TRES_CPU);
    return count == INFINITE64 ? 0 : static_cast<std::uint32_t>(count);
}

// slurmctld keeps the resources of the script's step only in a form with numbers for names.
std::string resources_of(const step_record_t& step) {
    if (step.tres_fmt_alloc_str != nullptr) {
        return step.tres_fmt_alloc_str;
    }
    assoc_mgr_lock_t locks{};
    locks.tres = READ_LOCK;
    assoc_mgr_lock(&locks);
    char* named = slurmdb_make_tres_string_from_simple(step.tres_alloc_str, assoc_mgr_tres_list,
                                                       NO_VAL, CONVERT_NUM_UNIT_EXACT, 0, nullptr);
    assoc_mgr_unlock(&locks);
    return taken(named);
}

StepFacts facts_of(const step_record_t& step) {
    const job_record& job = *step.job_ptr;
    const slurm_step_layout_t* layout = step.step_layout;
    const bool has_tasks = layout != nullptr && layout->task_cnt > 0;
    return {.step_id = step.step_id.step_id,
            .name = text_of(step.name),
            .state = "RUNNING",
            .start = Timestamp(Seconds(step.start_time)),
            .node_list = text_of(has_tasks ? layout->node_list : job.nodes),
            .node_count = has_tasks ? layout->node_cnt : job.total_nodes,
            .cpu_count = cpus_in(step.tres_alloc_str),
            .task_count = has_tasks ? layout->task_cnt : job.total_cpus,
            .allocated_tres = resources_of(step),
            .suspended = Seconds(step.tot_sus_time)};
}

} // namespace

JobFacts facts_of(const job_record& job) {
    JobFacts facts = facts_with(job, !IS_JOB_PENDING((&job)) && !text_of(job.nodes).empty());
    if (IS_JOB_FINISHED((&job))) {
        add_end(facts, job);
        facts.start = time_of(job.start_time);
    }
    return facts;
}

JobFacts facts_at_end(const job_record& job) {
    JobFacts facts = facts_with(job, true);
    add_end(facts, job);
    // Slurm has told slurmdbd by now, and has already counted the restart and changed the state.
    if (IS_JOB_PENDING((&job))) {
        facts.key.restarts -= facts.key.restarts > 0 ? 1 : 0;
        facts.state = IS_JOB_REQUEUED((&job)) ? "REQUEUED" : "NODE_FAIL";
        facts.state = job.preempt_time != 0 ? "PREEMPTED" : facts.state;
    }
    return facts;
}

std::vector<StepFacts> running_steps(const job_record& job, std::int32_t first_id) {
    std::vector<StepFacts> steps;
    for_each<step_record_t>(job.step_list, [&](const step_record_t& step) {
        const std::uint32_t id = step.step_id.step_id;
        if (id != SLURM_PENDING_STEP && static_cast<std::int32_t>(id) >= first_id) {
            steps.push_back(facts_of(step));
        }
    });
    return steps;
}

std::optional<StepFacts> ended_batch_step(job_record& job) {
    const std::uint32_t state = job.job_state & JOB_STATE_BASE;
    const bool has_script =
        job.batch_flag != 0 && (job.het_job_id == 0 || job.het_job_id == job.job_id);
    if (!has_script || job.job_resrcs == nullptr || job.node_bitmap == nullptr ||
        (state != JOB_COMPLETE && state != JOB_FAILED && state != JOB_OOM)) {
        return std::nullopt;
    }
    step_record_t step{};
    step.job_ptr = &job;
    step.step_id.step_id = SLURM_BATCH_SCRIPT;
    step_set_alloc_tres(&step, 1, false, true);
    const int status = status_of(job.exit_code);
    return StepFacts{.step_id = batch_step,
                     .name = "batch",
                     .state = state == JOB_OOM ? "OUT_OF_MEMORY" : state_after(status),
                     .wait_status = status,
                     .start = Timestamp(Seconds(job.start_time)),
                     .end = time_of(job.end_time),
                     .node_list = text_of(job.batch_host),
                     .node_count = 1,
                     .cpu_count = cpus_in(taken(step.tres_alloc_str).c_str()),
                     .task_count = 1,
                     .allocated_tres = taken(step.tres_fmt_alloc_str),
                     .suspended = Seconds(job.tot_sus_time)};
}

std::optional<EndedStep> ended_step(const SlurmStep& slurm_step) {
    const auto& step = reinterpret_cast<const step_record_t&>(slurm_step);
    if (step.step_id.step_id == SLURM_BATCH_SCRIPT) {
        return std::nullopt;
    }
    StepFacts facts = facts_of(step);
    facts.end = now();
    facts.wait_status = static_cast<int>(step.exit_code);
    if ((step.state & JOB_STATE_BASE) >= JOB_COMPLETE) {
        facts.state = state_name(step.state, step.requid);
    } else if (step.exit_code == SIG_OOM) {
        facts.state = "OUT_OF_MEMORY";
    } else {
        facts.state = WIFSIGNALED(facts.wait_status) ? state_name(JOB_CANCELLED, step.requid)
                                                     : state_after(facts.wait_status);
    }
    const auto* details = step.job_ptr->details;
    const bool is_same_run = details != nullptr && details->submit_time < step.start_time;
    return EndedStep{key_of(*step.job_ptr),
                     is_same_run ? time_of(details->submit_time) : std::nullopt, std::move(facts)};
}

} // namespace fathom::slurm

// Notices what happens to jobs and steps in slurmctld, as pieces of their records.
#include "plugins/slurm/job_watch.hpp"

#include "common/spool/admin_comments.hpp"
#include "plugins/slurm/controller.hpp"

#include <utility>

#include "plugins/slurm/internals.hpp"

extern "C" int jobacct_storage_g_job_complete(void* connection, job_record_t* job);

namespace fathom::slurm {
namespace {

std::time_t submit_of(const job_record& job) {
    return job.details != nullptr ? job.details->submit_time : 0;
}

// Changes with whatever the table shows of a job that has not ended, and costs no allocation.
std::size_t fingerprint_of(const job_record& job) {
    std::size_t sum = job.job_state & JOB_STATE_BASE;
    const auto mix = [&](std::size_t value) { sum = (sum + 1) * 0x100000001b3 ^ value; };
    mix(job.details != nullptr ? job.details->begin_time : 0);
    mix(job.time_limit);
    mix(job.array_task_id);
    mix(job.array_recs != nullptr ? job.array_recs->task_cnt : 0);
    mix(job.total_nodes);
    mix(job.qos_id);
    for (const char* text : {job.name, job.partition, job.account}) {
        mix(text != nullptr ? std::hash<std::string_view>()(text) : 0);
    }
    return sum;
}

} // namespace

JobWatch::Sighting& JobWatch::sighting_of(const job_record& job) {
    Sighting& sighting = jobs_[job.job_id];
    // A requeued job gets a new submit time.
    if (sighting.submit != submit_of(job)) {
        sighting = {.submit = submit_of(job)};
    }
    return sighting;
}

void JobWatch::add_job(Sighting& sighting, JobFacts facts) {
    sighting.has_ended = facts.end.has_value();
    sighting.wait_status = facts.wait_status;
    sighting.derived_wait_status = facts.derived_wait_status;
    pieces_.push_back({.job = facts.key, .time = facts.submit, .facts = std::move(facts)});
}

void JobWatch::add_step(const RunKey& job, std::optional<Timestamp> submit, StepFacts facts) {
    pieces_.push_back(
        {.job = job, .time = facts.start, .step = std::move(facts), .submit = submit});
}

void JobWatch::add_new_steps(Sighting& sighting, const job_record& job) {
    for (StepFacts& step : running_steps(job, sighting.next_step)) {
        sighting.next_step =
            std::max(sighting.next_step, static_cast<std::int32_t>(step.step_id) + 1);
        add_step({job.job_id, job.restart_cnt, job.user_id}, Timestamp(Seconds(sighting.submit)),
                 std::move(step));
    }
}

void JobWatch::note_end(job_record& job) {
    const std::scoped_lock lock(mutex_);
    scan_.note(job.job_id);
    Sighting& sighting = sighting_of(job);
    const JobFacts facts = facts_at_end(job);
    add_job(sighting, facts);
    sighting.next_step = all_steps;
    add_new_steps(sighting, job);
    if (auto batch = ended_batch_step(job)) {
        add_step(facts.key, facts.submit, std::move(*batch));
    }
}

void JobWatch::note_end(const SlurmStep& step) {
    if (auto ended = ended_step(step)) {
        const std::scoped_lock lock(mutex_);
        add_step(ended->job, ended->submit, std::move(ended->facts));
    }
}

void JobWatch::sweep() {
    const std::scoped_lock lock(mutex_);
    scan_.next();
    for (const std::uint32_t job_id : scan_.dropped()) {
        jobs_.erase(job_id);
    }
    scan_.for_each_due([&](const job_record& job) {
        // A job that is being requeued is between two runs.
        if (IS_JOB_REVOKED((&job)) || (IS_JOB_PENDING((&job)) && IS_JOB_COMPLETING((&job)))) {
            jobs_.erase(job.job_id);
            return;
        }
        Sighting& sighting = sighting_of(job);
        if (sighting.has_ended) {
            return;
        }
        if (const std::size_t now = fingerprint_of(job);
            std::exchange(sighting.fingerprint, now) != now) {
            add_job(sighting, facts_of(job));
        }
        if (IS_JOB_RUNNING((&job))) {
            add_new_steps(sighting, job);
        }
    });
}

std::vector<Piece> JobWatch::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(pieces_, {});
}

void JobWatch::set_admin_comment(std::uint32_t job_id, Timestamp submit,
                                 const std::string& comment) {
    job_record* job = find_job_record(job_id);
    if (job == nullptr || submit_of(*job) != submit.time_since_epoch().count()) {
        return;
    }
    const std::string old = text_of(job->admin_comment);
    if (old == comment || !(old.empty() || is_safe_comment(old))) {
        return;
    }
    xfree_ptr(std::exchange(job->admin_comment, xstrdup(comment.c_str())));
    last_job_update = std::time(nullptr);

    // A slurmctld that is stopping closes its connection to slurmdbd first, with no lock.
    if (is_stopping()) {
        return;
    }
    // slurmdbd takes the comment from the message of the job's end, so that is sent again. Slurm
    // may have changed the exit codes since the first, which sacct must go on showing.
    const std::scoped_lock lock(mutex_);
    if (const Sighting& sighting = sighting_of(*job); sighting.has_ended && IS_JOB_FINISHED(job)) {
        const std::uint32_t exit_code = std::exchange(job->exit_code, sighting.wait_status);
        const std::uint32_t derived = std::exchange(job->derived_ec, sighting.derived_wait_status);
        jobacct_storage_g_job_complete(acct_db_conn, job);
        job->exit_code = exit_code;
        job->derived_ec = derived;
    }
}

} // namespace fathom::slurm

// What slurmctld knows of a job and its steps, as it would tell slurmdbd. All need a lock on the
// jobs.
#pragma once

#include "common/record/record.hpp"

struct job_record;

namespace fathom::slurm {

// Slurm's step_record_t, which has no name that could be declared here.
struct SlurmStep;

JobFacts facts_of(const job_record& job);

// While the job gives its nodes back. One that is being requeued gives the run that ends.
JobFacts facts_at_end(const job_record& job);

// The steps that slurmctld still lists, from this step id on, with the batch and extern steps
// counting as below 0.
std::vector<StepFacts> running_steps(const job_record& job, std::int32_t first_id);

// slurmctld drops the batch step without a word to the select plugin, just before the job that its
// script has ended. Nothing for a job that ended otherwise. Needs the write lock.
std::optional<StepFacts> ended_batch_step(job_record& job);

struct EndedStep {
    RunKey job;
    std::optional<Timestamp> submit; // none if the job may have been requeued since
    StepFacts facts;
};

// Nothing for the batch step, whose exit code slurmctld does not have here.
std::optional<EndedStep> ended_step(const SlurmStep& step);

} // namespace fathom::slurm

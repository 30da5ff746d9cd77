// What slurmctld knows of a job whose run has ended, as the facts of its record.
#pragma once

#include "common/record/record.hpp"

struct job_record;

namespace fathom::slurm {

// Needs a lock on the jobs. A job that is being requeued gives the facts of the run that ended.
JobFacts facts_of(const job_record& job);

} // namespace fathom::slurm

// Keeps lifts out of the requests that change a pending job: scontrol update, hold and top.
//
// Slurm derives lasting values from the priorities that these find, such as the nice values of top,
// and a job that has changed is not the one that was lifted. No plugin is told of them, so Fathom
// takes their place in slurmctld's table of requests.
#pragma once

#include "plugins/slurm/priorities.hpp"

namespace fathom::slurm {

// For the rest of the process; a second call does nothing. Needs the write lock.
void guard_job_updates(Priorities& priorities);

} // namespace fathom::slurm

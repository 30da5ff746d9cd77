// Keeps the job ids in the store's plan and boards within PrivateData=jobs.
#pragma once

#include "common/store/store.hpp"

namespace fathom::daemon {

// Whether this host's slurm.conf says so, or the running slurmctld does. The two differ between an
// edit and the reconfigure, and while a node's copy is behind.
bool are_jobs_private(const Store& store);

} // namespace fathom::daemon

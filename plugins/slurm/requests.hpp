// Works out what Slurm will give a pending job, from what it asks for. Needs a lock.
#pragma once

#include "plugins/slurm/machine.hpp"

namespace fathom::slurm {

// Adds the job's needs in that partition to `uses`, and sets the view's partition, whole_nodes,
// pieces and packs. Where nodes differ, it reckons with the first type that Slurm would try.
void read_request(const job_record& job, const SlurmPartition& partition, MachineReader& machine,
                  live::JobView& view, std::vector<live::Use>& uses);

} // namespace fathom::slurm

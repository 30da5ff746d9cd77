// Reads what a pending job asks for, and plans it with what Slurm will give it. Needs a lock.
#pragma once

#include "plugins/slurm/machine.hpp"

namespace fathom::slurm {

// Adds the job's needs in that partition to `uses`, and sets the view's partition, whole_nodes,
// pieces and packs.
void read_request(const job_record& job, const SlurmPartition& partition, MachineReader& machine,
                  live::JobView& view, std::vector<live::Use>& uses);

} // namespace fathom::slurm

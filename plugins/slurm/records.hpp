// Slurm's records, for headers that only pass them on.
#pragma once

struct job_record;
struct xlist;

namespace fathom::slurm {

// Holds a partition's record, whose type has no name to declare it by.
struct SlurmPartition;

} // namespace fathom::slurm

// The parts of a site that slurm.conf describes, in the order in which they must be read.
#pragma once

#include "common/slurm_conf.hpp"
#include "select/site/site.hpp"

namespace fathom::select {

// Nodes, partitions and licenses.
Status read_machine(const SlurmConf& conf, Site& site);

// Priorities and schedulers.
Status read_scheduling(const SlurmConf& conf, Site& site);

} // namespace fathom::select

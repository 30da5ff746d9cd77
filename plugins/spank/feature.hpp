// A feature of the SPANK plugin: its options, and what it does at each of Slurm's hooks.
#pragma once

#include "common/error.hpp"
#include "plugins/spank/context.hpp"

#include <span>

namespace fathom::spank {

// Features run in this order at every hook. The variance probe is preloaded ahead of the OpenSHMEM
// library, so that it sees the program's own calls, and records follow from what the rest want.
// The socket for obstacles is named after the folder that the records lend.
enum class Order { vfpga, variance, shmem, records, obstacles };

// One of `offers` that belongs to the feature.
struct Option {
    std::string_view name;
    Status (*check)(std::string_view value);
};

// Any hook may be null.
struct Feature {
    Order order;
    std::span<const Option> options;

    // In sbatch, salloc and srun, with the options known. An error refuses the job.
    Status (*submit)(Submission&);

    // In slurmstepd, as root, before the step's tasks start. An error fails the tasks, with its
    // message; it never drains the node.
    Status (*begin_step)(Step&);

    // In each task's process, as the user, just before exec. An error fails the task.
    Status (*begin_task)(Step&);

    // In slurmstepd, as root, when one task has ended, and when all have. An error is logged.
    Status (*end_task)(Step&);
    Status (*end_step)(Step&);
};

// Each feature's file defines one of these, and so adds itself to the plugin.
struct Registration {
    explicit Registration(const Feature& feature);
};

std::span<const Feature> features();

} // namespace fathom::spank

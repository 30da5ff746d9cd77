// From the files that the preload left on each node to the step's section. Runs in fathomd.
#pragma once

#include "common/record/shmem_use.hpp"
#include "common/record/step_folder.hpp"

#include <span>

namespace fathom::shmem {

ShmemUse collect_use(const StepFolder& folder);

// The whole step's use, with advice, from that of each node.
ShmemUse combine(std::span<const ShmemUse> nodes);

} // namespace fathom::shmem

// The symmetric heap that a step's memory has room for.
#pragma once

#include "spank/shmem/setup.hpp"

namespace fathom::shmem {

// Half of a task's memory, in bytes. Every node has to come to the same size without asking the
// others, so this is nothing where the share and Slurm's variables do not tell theirs.
std::optional<std::uint64_t> heap_from_memory(const Share& share, const Lookup& environment);

} // namespace fathom::shmem

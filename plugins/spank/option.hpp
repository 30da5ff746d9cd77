// An option of sbatch, salloc and srun.
#pragma once

#include "common/error.hpp"

#include <string_view>

namespace fathom::spank {

// For --shmem-heap, the variables SBATCH_SHMEM_HEAP, SALLOC_SHMEM_HEAP and SLURM_SHMEM_HEAP stand
// in, and then shmem-heap= in plugstack.conf.
struct Option {
    const char* name;
    const char* form; // for --help, such as "on|off"
    const char* help;
    const char* bare_value; // what the option means without "="; null if it needs a value
    Status (*check)(std::string_view value);
};

} // namespace fathom::spank

// The plugin's options one by one, then null. The man page is written from these.
extern "C" [[gnu::visibility("default")]] const fathom::spank::Option*
fathom_spank_option(std::size_t index);

// The --gres option of the running sbatch, salloc or srun, which SPANK does not offer.
#pragma once

#include <string>

namespace fathom::slurm {

// Empty if none was given, or if this release of Slurm does not tell.
std::string gres_option();

} // namespace fathom::slurm

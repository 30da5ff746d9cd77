// A job's number, in the form that this release's libslurm takes.
#pragma once

#include <slurm/slurm.h>

#include <cstdint>

namespace fathom::slurm {

inline auto job_id_for_slurm(std::uint32_t job_id) {
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
    return slurm_step_id_t{.job_id = job_id, .step_het_comp = NO_VAL, .step_id = NO_VAL};
#else
    return job_id;
#endif
}

} // namespace fathom::slurm

// Tells a user at submission, with the reason, that no board could ever take the job. Slurm's own
// refusal gives none.
#pragma once

#include "gres/gres_conf.hpp"
#include "gres/image.hpp"

namespace fathom::vfpga {

// Refuses nothing unless `declared` names each node that has slots: gres.conf may differ by host.
Status check_request(const SlurmConf& slurm_conf, const DeclaredBoards& declared, unsigned slots,
                     const Image& image);

} // namespace fathom::vfpga

// Turns a tenancy and its page into the job's use of the board, with advice.
#pragma once

#include "common/record/fpga_use.hpp"
#include "gres/node/lease.hpp"

namespace fathom::vfpga {

// The job writes the page, so each figure is brought within what is possible.
FpgaUse use_of(const Tenancy& tenancy, const Page& page, WallTime now);

} // namespace fathom::vfpga

// The first stage of the diagnosis: what a rank was doing during the time that it lost. Each part
// is searched for slowdowns by itself, so that two causes at once are told apart.
#pragma once

#include "spank/variance/analysis/job.hpp"

namespace fathom::variance {

enum class Part : std::uint8_t {
    denied,  // ready to run, but without a CPU
    io,      // in IO calls
    blocked, // asleep or stopped, outside any call that the probe sees
    running,
    waiting, // in communication; the others add up to the period's own loss
};

float loss_to(Part part, const Row& row, const Period& period);

} // namespace fathom::variance

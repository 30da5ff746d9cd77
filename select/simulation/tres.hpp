// Slurm's types of trackable resources, which a site's resources do not spell out.
#pragma once

#include "select/site/site.hpp"

namespace fathom::simulation {

// In the order in which Slurm checks limits.
enum class TresType : std::uint8_t { cpu, memory, node, burst_buffer, gres, license };

// The type of each of the site's resources.
std::vector<TresType> tres_types(const select::Site& site);

} // namespace fathom::simulation

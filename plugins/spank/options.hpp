// Offers the features' options to Slurm, and keeps their values.
#pragma once

#include "common/error.hpp"
#include "plugins/spank/context.hpp"

#include <span>

namespace fathom::spank {

// In every context, since Slurm passes on only the options that both ends know.
Status register_options(spank_t handle);

// The NAME=VALUE arguments in plugstack.conf. A bad one is logged and ignored.
void read_site_defaults(std::span<char*> arguments);

// After the argument "off" the options are accepted, so that queued scripts run, and do nothing.
bool is_switched_off();

// In a submitting command: lets environment variables stand in for options that were not typed.
void read_option_variables();

// In slurmstepd: completes the options and checks them again. The client's check binds nobody.
Status settle_options(const Step& step);

} // namespace fathom::spank

// Reduces the threads of a process to one timeline.
#pragma once

#include "spank/variance/analysis/baselines.hpp"

#include <optional>

namespace fathom::variance {

// Nothing for a process without a thread that did real work, such as a launcher.
std::optional<Timeline> make_timeline(const Program& recording, const SiteIndex& site_index);

} // namespace fathom::variance

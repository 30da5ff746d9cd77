// A replay as JSON.
#pragma once

#include "select/traces/trace.hpp"
#include "tools/sfathom/replay/comparison.hpp"

namespace fathom::cli {

std::string replay_json(const select::Trace& trace, std::span<const Outcome> outcomes);

} // namespace fathom::cli

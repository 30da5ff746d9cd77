// A replay as JSON.
#pragma once

#include "tools/sfathom/replay/study.hpp"

namespace fathom::cli {

std::string replay_json(const Study& study);

} // namespace fathom::cli

// A comparison of policies as one HTML page, with no script and nothing fetched.
#pragma once

#include "tools/sfathom/replay/verdict.hpp"

namespace fathom::cli {

std::string replay_page(std::string_view name, std::span<const Passage> passages,
                        std::span<const Outcome> outcomes, std::span<const Section> sections);

} // namespace fathom::cli

// A comparison of policies as one HTML page, with no script and nothing fetched.
#pragma once

#include "tools/sfathom/replay/comparison.hpp"

namespace fathom::cli {

std::string replay_page(std::string_view trace_name, std::span<const std::string> description,
                        const select::Workload& workload, std::span<const Outcome> outcomes,
                        std::span<const Section> sections);

} // namespace fathom::cli

// The line charts of the replay page, as SVG. The line of outcome N has the class pN.
#pragma once

#include "tools/sfathom/replay/comparison.hpp"

namespace fathom::cli {

// The classes start again after so many.
inline constexpr std::size_t inks = 9;

// The part of all jobs that waited longer than each time.
std::string wait_chart(std::span<const Outcome> outcomes);

// How many jobs were waiting, from the first arrival to the last.
std::string queue_chart(std::span<const Outcome> outcomes);

} // namespace fathom::cli

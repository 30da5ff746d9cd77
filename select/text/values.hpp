// Names, amounts and durations as traces and slurm.conf spell them.
#pragma once

#include "common/time.hpp"
#include "select/resources.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace fathom::select {

// Bounds under which no sum over a whole trace overflows.
inline constexpr Amount largest_amount = Amount{1} << 50;
inline constexpr Seconds latest_time{Amount{1} << 36};

// One name for each resource: "gres/GPU" is "gpu", "Memory" is "mem", "bb/datawarp" is "bb".
std::string resource_name(std::string_view spelling);

// "12" or "12.4", rounded.
std::optional<std::int64_t> parse_rounded(std::string_view text);

// "64" or "1.5G" of the resource with this name. As in Slurm, memory and burst buffers count in
// MiB, and K is 1024.
std::optional<Amount> parse_amount(std::string_view resource, std::string_view text);

// Seconds, or a duration with colons.
std::optional<Seconds> parse_elapsed(std::string_view text);

} // namespace fathom::select

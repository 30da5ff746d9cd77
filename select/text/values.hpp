// Names, amounts and times as traces and slurm.conf spell them.
#pragma once

#include "common/error.hpp"
#include "common/time.hpp"
#include "select/resources.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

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

// Reads seconds, or a date and HH:MM[:SS] in the local time zone, which is how sacct prints it.
class Calendar {
public:
    std::optional<Timestamp> parse(std::string_view text);

    // Fails if all that was read might not have been seconds.
    [[nodiscard]] Status check() const;

private:
    bool could_be_days_ = true;
    bool has_fractions_ = false;

    // Asking the C library is slow, so it is asked once for each hour.
    std::unordered_map<std::string, Timestamp> hours_;
};

} // namespace fathom::select

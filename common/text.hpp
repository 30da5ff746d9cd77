// Splitting text, and reading numbers, sizes and durations as Slurm's users spell them.
#pragma once

#include "common/time.hpp"

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fathom {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

// The pieces between any of the separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// What stands before and after the first separator; all of the text and "" if there is none.
std::pair<std::string_view, std::string_view> split_once(std::string_view text, char separator);

// The whole text as a number.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
    Number number{};
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, number);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
        return std::nullopt;
    }
    return number;
}

// Bytes in "512", "64k", "1.5G" or "2GiB". A bare number counts in `bare_unit` bytes.
std::optional<std::uint64_t> parse_size(std::string_view text, std::uint64_t bare_unit = 1);

// Slurm's --time forms: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.
std::optional<Seconds> parse_duration(std::string_view text);

// A count and a unit, from seconds to weeks: "90days", "12 h". A unit can be cut short, but not to
// "m", which could be months.
std::optional<Seconds> parse_period(std::string_view text);

// [D-]HH:MM:SS, as sacct prints it.
std::string format_duration(Seconds duration);

// on, yes, true or 1; off, no, false or 0.
std::optional<bool> parse_switch(std::string_view text);

} // namespace fathom

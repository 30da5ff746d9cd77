// Splitting text, and reading numbers, sizes and durations as Slurm's users spell them.
#include "common/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace fathom {
namespace {

char lowercase_letter(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

} // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const auto first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) {
        return {};
    }
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowercase(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), lowercase_letter);
    return lower;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, {}, lowercase_letter, lowercase_letter);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    auto begin = text.find_first_not_of(separators);
    while (begin != std::string_view::npos) {
        const auto end = text.find_first_of(separators, begin);
        pieces.push_back(text.substr(begin, end - begin));
        begin = text.find_first_not_of(separators, end);
    }
    return pieces;
}

std::pair<std::string_view, std::string_view> split_once(std::string_view text, char separator) {
    const auto place = text.find(separator);
    if (place == std::string_view::npos) {
        return {text, {}};
    }
    return {text.substr(0, place), text.substr(place + 1)};
}

std::optional<std::uint64_t> parse_size(std::string_view text, std::uint64_t bare_unit) {
    const auto digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto number = parse_number<double>(text.substr(0, digits));
    if (!number) {
        return std::nullopt;
    }
    const std::string suffix = lowercase(trim(text.substr(digits)));
    auto unit = static_cast<double>(bare_unit);
    if (!suffix.empty()) {
        const auto power = std::string_view("bkmgtp").find(suffix.front());
        const std::string_view rest = std::string_view(suffix).substr(1);
        if (power == std::string_view::npos ||
            !(rest.empty() || (power > 0 && (rest == "b" || rest == "ib")))) {
            return std::nullopt;
        }
        unit = static_cast<double>(std::uint64_t{1} << (10 * power));
    }
    const double bytes = *number * unit;
    if (bytes >= 0x1p63) {
        return std::nullopt;
    }
    return static_cast<std::uint64_t>(bytes);
}

std::optional<Seconds> parse_duration(std::string_view text) {
    constexpr std::array<std::int64_t, 4> units{86400, 3600, 60, 1};
    const bool has_days = text.find('-') != std::string_view::npos;
    std::size_t unit = has_days ? 0 : (std::ranges::count(text, ':') == 2 ? 1 : 2);
    std::int64_t seconds = 0;
    for (; unit < units.size(); ++unit) {
        const auto end = text.find(unit == 0 ? '-' : ':');
        const auto count = parse_number<std::uint32_t>(text.substr(0, end));
        if (!count) {
            return std::nullopt;
        }
        seconds += *count * units[unit];
        if (end == std::string_view::npos) {
            return Seconds(seconds);
        }
        text.remove_prefix(end + 1);
    }
    return std::nullopt;
}

std::optional<Seconds> parse_period(std::string_view text) {
    constexpr std::pair<std::string_view, int> units[] = {
        {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}};
    const auto digits_end = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto count = parse_number<std::uint32_t>(text.substr(0, digits_end));
    const std::string word = lowercase(trim(text.substr(digits_end)));
    for (const auto& [name, seconds] : units) {
        if (count && !word.empty() && word != "m" && name.starts_with(word)) {
            return Seconds(seconds) * *count;
        }
    }
    return std::nullopt;
}

std::string format_duration(Seconds duration) {
    const auto seconds = duration.count();
    const auto clock =
        fmt::format("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    return seconds < 86400 ? clock : fmt::format("{}-{}", seconds / 86400, clock);
}

std::optional<bool> parse_switch(std::string_view text) {
    const std::string word = lowercase(text);
    if (word == "on" || word == "yes" || word == "true" || word == "1") {
        return true;
    }
    if (word == "off" || word == "no" || word == "false" || word == "0") {
        return false;
    }
    return std::nullopt;
}

} // namespace fathom

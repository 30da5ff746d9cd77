#include "select/text/values.hpp"

#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

namespace fathom::select {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> synonyms{
    {{"cpus", "cpu"}, {"memory", "mem"}, {"nodes", "node"}}};

std::optional<Seconds> within_bounds(std::optional<Seconds> seconds) {
    return seconds && *seconds >= Seconds(0) && *seconds <= latest_time ? seconds : std::nullopt;
}

// Every spelling that leaves no doubt of which number is the day.
constexpr std::array hour_formats{"%Y-%m-%dT%H", "%Y-%m-%d %H", "%Y/%m/%d %H", "%d.%m.%Y %H",
                                  "%d %b %Y %H", "%d-%b-%Y %H", "%b %d, %Y %H"};

std::optional<Timestamp> parse_hour(const std::string& text) {
    for (const char* format : hour_formats) {
        std::tm parts{.tm_isdst = -1};
        const char* end = ::strptime(text.c_str(), format, &parts);
        if (end != nullptr && *end == '\0') {
            const auto seconds = within_bounds(Seconds(std::mktime(&parts)));
            return seconds ? std::optional(Timestamp(*seconds)) : std::nullopt;
        }
    }
    return std::nullopt;
}

// A spreadsheet counts days from 1900. These are the years 1970 to 2100.
bool could_be_a_day(std::int64_t number) {
    return number >= 25'569 && number <= 73'415;
}

} // namespace

std::string resource_name(std::string_view spelling) {
    std::string name = lowercase(trim(spelling));
    if (name.starts_with("bb/")) {
        return "bb";
    }
    if (name.starts_with("gres/") || name.starts_with("license/")) {
        return name.substr(name.find('/') + 1);
    }
    for (const auto& [synonym, usual] : synonyms) {
        if (name == synonym) {
            return std::string(usual);
        }
    }
    return name;
}

std::optional<std::int64_t> parse_rounded(std::string_view text) {
    if (const auto whole = parse_number<std::int32_t>(text)) {
        return *whole;
    }
    const auto real = parse_number<double>(text);
    if (real && std::abs(*real) <= static_cast<double>(largest_amount)) {
        return std::llround(*real);
    }
    return std::nullopt;
}

std::optional<Amount> parse_amount(std::string_view resource, std::string_view text) {
    if (const auto whole = parse_number<std::uint32_t>(text)) {
        return *whole;
    }
    const std::uint64_t unit = resource == "mem" || resource == "bb" ? mebibyte : 1;
    const auto size = parse_size(text, unit);
    if (!size || *size / unit > largest_amount) {
        return std::nullopt;
    }
    return static_cast<Amount>((*size + unit - 1) / unit);
}

std::optional<Seconds> parse_elapsed(std::string_view text) {
    if (const auto seconds = parse_rounded(text)) {
        return within_bounds(Seconds(*seconds));
    }
    return within_bounds(parse_duration(text));
}

std::optional<Timestamp> Calendar::parse(std::string_view text) {
    const auto [hour, rest] = split_once(text, ':');
    if (hour.size() == text.size()) {
        const auto seconds = parse_rounded(text);
        const bool valid = seconds && within_bounds(Seconds(*seconds));
        if (valid && could_be_days_) {
            could_be_days_ = could_be_a_day(*seconds);
            has_fractions_ = has_fractions_ || text.find('.') != std::string_view::npos;
        }
        return valid ? std::optional(Timestamp(Seconds(*seconds))) : std::nullopt;
    }
    const auto past_the_hour = parse_duration(rest);
    if (!past_the_hour || *past_the_hour > std::chrono::hours(1)) {
        return std::nullopt;
    }
    const std::string key(hour);
    auto known = hours_.find(key);
    if (known == hours_.end()) {
        const auto start = parse_hour(key);
        if (!start) {
            return std::nullopt;
        }
        known = hours_.emplace(key, *start).first;
    }
    return known->second + *past_the_hour;
}

Status Calendar::check() const {
    if (could_be_days_ && has_fractions_) {
        return fail("the times could be a spreadsheet's days since 1900, such as 45717.25, as well "
                    "as seconds: save them as YYYY-MM-DD HH:MM:SS, or as whole seconds");
    }
    return {};
}

} // namespace fathom::select

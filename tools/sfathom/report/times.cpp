// Times as sacct reads and prints them.
#include "tools/sfathom/report/times.hpp"

#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>

namespace fathom::report {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

std::tm local(Timestamp time) {
    const std::time_t seconds = time.time_since_epoch().count();
    std::tm parts{};
    ::localtime_r(&seconds, &parts);
    return parts;
}

std::chrono::year_month_day date_of(const std::tm& parts) {
    return std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
}

// "", "-2days" or "+90". To sacct, a bare number is seconds and "m" is minutes.
std::optional<Seconds> parse_offset(std::string_view text) {
    if (text.empty()) {
        return 0s;
    }
    const std::string length(text.substr(1));
    const auto period = parse_period(length + (parse_number<std::uint32_t>(length) ? "s"
                                               : length.ends_with('m')             ? "in"
                                                                                   : ""));
    if (!period || (text.front() != '-' && text.front() != '+')) {
        return std::nullopt;
    }
    return text.front() == '-' ? -*period : *period;
}

// Whether the text is the pattern, with any digit for each 9.
bool has_shape(std::string_view text, std::string_view pattern) {
    return std::ranges::equal(text, pattern, [](char character, char wanted) {
        return wanted == '9' ? character >= '0' && character <= '9' : character == wanted;
    });
}

bool is_unmistakable(std::string_view text) {
    if (text.starts_with("now")) {
        const std::string_view offset = trim(text.substr(3));
        return offset.empty() || parse_period(offset.substr(1));
    }
    const auto [day, clock] = split_once(text, text.find(' ') != text.npos ? ' ' : 't');
    return text == "today" || text == "yesterday" || text.starts_with("uts") ||
           ((has_shape(day, "9999-99-99") || has_shape(day, "9999/99/99")) &&
            (clock.empty() || has_shape(clock, "99:99") || has_shape(clock, "99:99:99")));
}

// Reads one of the formats from the front of the text, if a word ends there.
bool take(std::string_view& text, std::initializer_list<const char*> formats, std::tm& parts) {
    const std::string copy(text);
    for (const char* format : formats) {
        std::tm attempt = parts;
        const char* end = ::strptime(copy.c_str(), format, &attempt);
        if (end != nullptr && (*end == '\0' || std::string_view(" t-").find(*end) != text.npos)) {
            parts = attempt;
            text.remove_prefix(end - copy.c_str());
            return true;
        }
    }
    return false;
}

bool take_date(std::string_view& text, Timestamp present, std::tm& parts) {
    constexpr std::pair<const char*, days> named[] = {
        {"today", days(0)}, {"tomorrow", days(1)}, {"yesterday", days(-1)}};
    for (const auto& [name, offset] : named) {
        if (take(text, {name}, parts)) {
            const std::tm day = local(present + offset);
            parts.tm_year = day.tm_year;
            parts.tm_mon = day.tm_mon;
            parts.tm_mday = day.tm_mday;
            return true;
        }
    }
    const auto digits = std::min(text.find_first_not_of("0123456789"), text.size());
    if (digits == 4 && take(text, {"%Y-%m-%d", "%Y/%m/%d"}, parts)) {
        return true;
    }
    if (digits == 6 ? take(text, {"%m%d%y"}, parts)
                    : take(text, {"%m/%d/%y", "%m.%d.%y", "%m/%d/%Y", "%m.%d.%Y"}, parts)) {
        return true;
    }
    if (digits == 4 ? take(text, {"%m%d"}, parts) : take(text, {"%m/%d", "%m.%d"}, parts)) {
        parts.tm_year -= parts.tm_mon > local(present).tm_mon ? 1 : 0;
        return true;
    }
    return false;
}

bool take_clock(std::string_view& text, std::tm& parts) {
    constexpr std::pair<const char*, int> named[] = {
        {"midnight", 0}, {"elevenses", 11}, {"noon", 12}, {"fika", 15}, {"teatime", 16}};
    for (const auto& [name, hour] : named) {
        if (take(text, {name}, parts)) {
            parts.tm_hour = hour;
            return true;
        }
    }
    return take(text, {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"}, parts);
}

std::optional<Timestamp> parse_calendar(std::string_view text, Timestamp present) {
    std::tm parts = local(present);
    parts.tm_hour = parts.tm_min = parts.tm_sec = 0;
    parts.tm_isdst = -1;
    const auto skip_separator = [&] {
        text = trim(text.substr(std::min<std::size_t>(1, text.size())));
    };
    const bool clock_is_first = take_clock(text, parts);
    if (clock_is_first) {
        skip_separator();
    }
    const bool has_date = take_date(text, present, parts);
    if (has_date && !clock_is_first) {
        skip_separator();
        take_clock(text, parts);
    }
    if (!text.empty() || !(has_date || clock_is_first) || !date_of(parts).ok()) {
        return std::nullopt;
    }
    return Timestamp(Seconds(std::mktime(&parts)));
}

const char* relative_format(const std::tm& time) {
    static const std::chrono::sys_days today = date_of(local(now()));
    const auto ahead = (std::chrono::sys_days(date_of(time)) - today).count();
    if (std::abs(ahead) <= 1) {
        return std::array{"Ystday %H:%M", "%H:%M:%S", "Tomorr %H:%M"}.at(ahead + 1);
    }
    if (time.tm_year != local(now()).tm_year) {
        return "%-d %b %Y";
    }
    return ahead < 0 || ahead > 6 ? "%-d %b %H:%M" : "%a %H:%M";
}

} // namespace

Result<Timestamp> parse_time(std::string_view text, Timestamp present) {
    const std::string lower = lowercase(trim(text));
    const std::string_view words = lower;
    std::optional<Timestamp> time;
    if (words.starts_with("now")) {
        const auto offset = parse_offset(trim(words.substr(3)));
        time = offset ? std::optional(present + *offset) : std::nullopt;
    } else if (words.starts_with("uts")) {
        const auto seconds = parse_number<std::uint32_t>(words.substr(3));
        time = seconds ? std::optional(Timestamp(Seconds(*seconds))) : std::nullopt;
    } else {
        time = parse_calendar(words, present);
    }
    if (!time) {
        return fail(
            "'{}' is not a time; write YYYY-MM-DD[THH:MM[:SS]], MM/DD[/YY], HH:MM, today or "
            "now-2days",
            text);
    }
    return *time;
}

Result<Timestamp> parse_cutoff(std::string_view text, Timestamp present) {
    const std::string lower = lowercase(trim(text));
    auto time = parse_time(text, present);
    if (!time || !is_unmistakable(lower)) {
        return fail("'{}' is not a time that can mean only one thing; write "
                    "YYYY-MM-DD[THH:MM[:SS]], or name the unit, as in now-90days",
                    text);
    }
    // When summer time ends, an hour comes twice.
    const bool is_on_the_clock = lower.find(':') != std::string::npos;
    const auto is_twin = [&](Timestamp other) {
        return local(other).tm_hour == local(*time).tm_hour;
    };
    if (is_on_the_clock && (is_twin(*time - 1h) || is_twin(*time + 1h))) {
        return fail("the clocks showed '{}' twice; choose another time", text);
    }
    return time;
}

std::string format_time(Timestamp time) {
    static const std::string chosen = [] {
        const char* variable = std::getenv("SLURM_TIME_FORMAT");
        const std::string format = variable != nullptr ? variable : "";
        return format == "relative" || format.find('%') != std::string::npos ? format : "%FT%T";
    }();
    const std::tm parts = local(time);
    const char* format = chosen == "relative" ? relative_format(parts) : chosen.c_str();
    std::array<char, 128> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

} // namespace fathom::report

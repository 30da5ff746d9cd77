#include "select/text/calendar.hpp"

#include "common/text.hpp"
#include "select/text/values.hpp"

#include <array>
#include <ctime>

namespace fathom::select {
namespace {

// Every spelling that leaves no doubt of which number is the day.
constexpr std::array hour_formats{"%Y-%m-%dT%H", "%Y-%m-%d %H", "%Y/%m/%d %H", "%d.%m.%Y %H",
                                  "%d %b %Y %H", "%d-%b-%Y %H", "%b %d, %Y %H"};

std::optional<Moment> moment_at(std::time_t first, std::time_t second) {
    if (first < 0 || Seconds(second) > latest_time) {
        return std::nullopt;
    }
    return Moment{Timestamp(Seconds(first)), Timestamp(Seconds(second))};
}

std::optional<Moment> local_moment(std::tm parts) {
    constexpr std::time_t hour = 3600;
    parts.tm_isdst = -1;
    const std::time_t either = std::mktime(&parts);
    const auto if_same_hour = [&](std::time_t other) {
        std::tm shown{};
        const bool is_same = ::localtime_r(&other, &shown) != nullptr &&
                             shown.tm_hour == parts.tm_hour && shown.tm_min == parts.tm_min;
        return is_same ? other : either;
    };
    return moment_at(if_same_hour(either - hour), if_same_hour(either + hour));
}

std::optional<Moment> parse_hour(const std::string& text, Calendar::Zone zone) {
    for (const char* format : hour_formats) {
        std::tm parts{};
        const char* end = ::strptime(text.c_str(), format, &parts);
        if (end != nullptr && *end == '\0') {
            return zone == Calendar::Zone::utc ? moment_at(::timegm(&parts), ::timegm(&parts))
                                               : local_moment(parts);
        }
    }
    return std::nullopt;
}

// A spreadsheet counts days from 1900. These are the years 1970 to 2100.
bool could_be_a_day(std::int64_t number) {
    return number >= 25'569 && number <= 73'415;
}

// YYYYMMDD, or with the hour after it.
bool could_be_a_date(std::int64_t number) {
    if (number > 99'999'999 && number % 100 < 24) {
        number /= 100;
    }
    const std::int64_t year = number / 10'000;
    const std::int64_t month = number / 100 % 100;
    const std::int64_t day = number % 100;
    return year >= 1990 && year < 2100 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

} // namespace

std::optional<Moment> Calendar::parse_seconds(std::string_view text) {
    const auto seconds = parse_rounded(text);
    const auto moment = seconds ? moment_at(*seconds, *seconds) : std::nullopt;
    if (moment) {
        has_numbers_ = true;
        could_be_dates_ = could_be_dates_ && could_be_a_date(*seconds);
        could_be_days_ = could_be_days_ && could_be_a_day(*seconds);
        has_fractions_ = has_fractions_ || text.find('.') != std::string_view::npos;
    }
    return moment;
}

std::optional<Moment> Calendar::parse(std::string_view text) {
    const auto [hour, rest] = split_once(text, ':');
    if (hour.size() == text.size()) {
        return parse_seconds(text);
    }
    const auto past_the_hour = parse_duration(rest);
    if (!past_the_hour || *past_the_hour > std::chrono::hours(1)) {
        return std::nullopt;
    }
    if (last_hour_ == nullptr || last_hour_->first != hour) {
        const std::string key(hour);
        auto known = hours_.find(key);
        if (known == hours_.end()) {
            const auto start = parse_hour(key, zone_);
            if (!start) {
                return std::nullopt;
            }
            known = hours_.emplace(key, *start).first;
        }
        last_hour_ = &*known;
    }
    const auto [first, second] = last_hour_->second;
    return Moment{first + *past_the_hour, second + *past_the_hour};
}

Timestamp Calendar::next_in_order(const Moment& moment) {
    if (moment.first == moment.second) {
        return moment.first;
    }
    // Rows may be a little out of order without it.
    const Seconds step_back = last_repeated_ - moment.first;
    const bool has_changed =
        step_back > std::chrono::minutes(1) && step_back < std::chrono::hours(2);
    last_repeated_ = has_changed ? moment.second : moment.first;
    return last_repeated_;
}

Status Calendar::check() const {
    if (could_be_days_ && has_fractions_) {
        return fail("the times could be a spreadsheet's days since 1900, such as 45717.25, as well "
                    "as seconds: save them as YYYY-MM-DD HH:MM:SS, or as whole seconds");
    }
    if (could_be_dates_ && has_numbers_) {
        return fail("the times look like dates such as 20250301, and not like seconds: write them "
                    "as YYYY-MM-DDTHH:MM:SS, as Slurm does without SLURM_TIME_FORMAT");
    }
    return {};
}

} // namespace fathom::select

// A field's value as sacct would print it.
#include "common/text.hpp"
#include "tools/sfathom/report/fields.hpp"
#include "tools/sfathom/report/times.hpp"

#include <algorithm>
#include <cmath>

namespace fathom::report {
namespace {

struct Printer {
    char unit;

    std::string operator()(Placeholder placeholder) const { return std::string(placeholder.text); }
    std::string operator()(const std::string& text) const { return text; }
    std::string operator()(std::int64_t number) const { return std::to_string(number); }
    std::string operator()(double number) const { return fmt::format("{:.1f}", number); }
    std::string operator()(Seconds length) const { return format_duration(length); }
    std::string operator()(Timestamp time) const { return format_time(time); }

    // Left to itself, Slurm goes up a unit for as long as a half of it is exact.
    std::string operator()(Bytes bytes) const {
        constexpr std::string_view units = "KMGTP";
        double amount = static_cast<double>(bytes.count) / 1024;
        std::size_t place = 0;
        const auto goes_up = [&] {
            return unit != '\0' ? units[place] != unit
                                : amount >= 1024 && (place == 0 || std::fmod(amount, 512) == 0);
        };
        for (; place + 1 < units.size() && goes_up(); ++place) {
            amount /= 1024;
        }
        if (bytes.count == 0) {
            return "0";
        }
        return fmt::format("{:.{}f}{}", amount, amount == std::floor(amount) ? 0 : 2, units[place]);
    }

    std::string operator()(const Resources& resources) const {
        auto items = split(resources.list, ",");
        std::ranges::sort(items);
        std::string text;
        for (const auto item : items) {
            const auto [name, amount] = split_once(item, '=');
            const bool is_size = name == "mem" || name.starts_with("bb/");
            const auto bytes = is_size ? parse_size(amount) : std::nullopt;
            text += text.empty() ? "" : ",";
            text += bytes ? fmt::format("{}={}", name, (*this)(Bytes{*bytes})) : std::string(item);
        }
        return text;
    }
};

} // namespace

std::string text_of(const Value& value, char unit) {
    return std::visit(Printer{unit}, value);
}

} // namespace fathom::report

#include "select/text/values.hpp"

#include "common/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fathom::select {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> synonyms{
    {{"cpus", "cpu"},
     {"memory", "mem"},
     {"nodes", "node"},
     // NREL's logs
     {"processors_req", "cpu"},
     {"mem_req", "mem"},
     {"nodes_req", "node"},
     {"gpus_req", "gpu"}}};

std::optional<Seconds> within_bounds(std::optional<Seconds> seconds) {
    return seconds && *seconds >= Seconds(0) && *seconds <= latest_time ? seconds : std::nullopt;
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

} // namespace fathom::select

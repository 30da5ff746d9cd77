#include "tools/sfathom/export/aliases.hpp"

#include "common/hostlist.hpp"
#include "common/text.hpp"
#include "select/job_kind.hpp"
#include "select/text/values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fathom::snapshot {
namespace {

template <typename Rename>
std::string each_of(std::string_view list, char separator, Rename rename) {
    std::string renamed;
    for (const std::string_view item : split(list, {&separator, 1})) {
        renamed.append(renamed.empty() ? 0 : 1, separator).append(rename(item));
    }
    return renamed;
}

} // namespace

void Aliases::settle() {
    for (auto& [kind, names] : aliases_) {
        const std::size_t width = fmt::formatted_size("{}", names.size());
        std::size_t number = 0;
        for (auto& [name, alias] : names) {
            // The account root keeps its name, and so its place among the others.
            const bool follows_root = kind == "account" && name > "root";
            alias = fmt::format("{}{:0{}}", follows_root ? "team" : kind, ++number, width);
        }
    }
}

std::string Aliases::of(std::string_view kind, std::string_view name) {
    const bool has_case =
        kind == "node" || kind == "partition" || kind == "feature" || kind == "reservation";
    std::string key = has_case ? std::string(name) : lowercase(name);
    return key.empty() || (kind == "account" && key == "root") ? key : aliases_[kind][key];
}

std::string Aliases::of_list(std::string_view kind, std::string_view list, char separator) {
    return each_of(list, separator, [&](std::string_view name) { return of(kind, name); });
}

// Jobs whose names differ only in digits are of one kind, so the number is written in letters.
std::string Aliases::of_job(std::string_view name) {
    std::string alias = name.empty() ? "" : of("job_", fmt::format("{}", select::kind_of(name)));
    for (char& letter : alias) {
        letter = letter >= '0' && letter <= '9' ? static_cast<char>('a' + letter - '0') : letter;
    }
    return alias;
}

std::string Aliases::of_nodes(std::string_view hostlist) {
    if (hostlist == "ALL" || hostlist.empty()) {
        return std::string(hostlist);
    }
    constexpr std::string_view kind = "node";
    std::vector<std::string> numbers;
    for (const std::string& name : expand_hostlist(hostlist).value_or(numbers)) {
        numbers.push_back(of(kind, name).erase(0, kind.size()));
    }
    std::ranges::sort(numbers);
    const auto follows = [&](std::size_t place) {
        return place > 0 && place < numbers.size() &&
               parse_number<int>(numbers[place]) ==
                   parse_number<int>(numbers[place - 1]).value_or(0) + 1;
    };
    std::string ranges;
    for (std::size_t place = 0; place < numbers.size(); ++place) {
        if (!follows(place)) {
            ranges.append(place > 0 ? "," : "").append(numbers[place]);
        } else if (!follows(place + 1)) {
            ranges.append("-").append(numbers[place]);
        }
    }
    return numbers.size() == 1 ? fmt::format("{}{}", kind, ranges)
                               : fmt::format("{}[{}]", kind, ranges);
}

std::string Aliases::of_constraint(std::string_view constraint) {
    std::string renamed;
    while (!constraint.empty()) {
        const std::string_view word = constraint.substr(0, constraint.find_first_of("&,|()[]*"));
        const bool is_count = renamed.ends_with('*') && parse_number<int>(word);
        renamed += is_count ? std::string(word) : of("feature", trim(word));
        renamed += constraint.substr(word.size(), 1);
        constraint.remove_prefix(std::min(word.size() + 1, constraint.size()));
    }
    return renamed;
}

std::string Aliases::of_gres(std::string_view list) {
    return each_of(list, ',', [&](std::string_view gres) {
        return each_of(gres, ':', [&](std::string_view word) {
            const bool is_count =
                word.end() == gres.end() && select::parse_amount("", word).has_value();
            const bool is_type = word.begin() != gres.begin() && word != "no_consume" && !is_count;
            return is_type ? of("type", word) : std::string(word);
        });
    });
}

std::string Aliases::of_licenses(std::string_view list) {
    return each_of(list, ',', [&](std::string_view license) {
        const auto [name, count] = split_once(license, ':');
        return fmt::format("{}:{}", of("license", name), count);
    });
}

std::string Aliases::of_tres(std::string_view list) {
    return each_of(list, ',', [&](std::string_view item) {
        const std::string_view tres = split_once(item, '=').first;
        const auto [type, name] = split_once(tres, '/');
        const auto [gres, model] = split_once(name, ':');
        std::string renamed(tres);
        if (equal_ignoring_case(type, "license")) {
            renamed = "license/" + of("license", name);
        } else if (!model.empty()) {
            renamed = fmt::format("{}/{}:{}", type, gres, of("type", model));
        }
        return renamed.append(item.substr(tres.size()));
    });
}

} // namespace fathom::snapshot

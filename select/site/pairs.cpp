#include "select/site/pairs.hpp"

#include "select/text/lines.hpp"
#include "select/text/values.hpp"

namespace fathom::select {
namespace {

bool is_endless(std::string_view text) {
    return equal_ignoring_case(text, "UNLIMITED") || equal_ignoring_case(text, "INFINITE");
}

} // namespace

void Pairs::add(const Pair& pair) {
    if (std::ranges::none_of(
            pairs_, [&](const Pair& known) { return equal_ignoring_case(known.key, pair.key); })) {
        pairs_.push_back(pair);
    }
}

void Pairs::add(const Pairs& others) {
    for (const Pair& pair : others.pairs_) {
        add(pair);
    }
}

const Pair* Pairs::take(Keys keys) {
    const Pair* first = nullptr;
    for (Pair& pair : pairs_) {
        if (std::ranges::any_of(keys,
                                [&](auto key) { return equal_ignoring_case(key, pair.key); })) {
            pair.is_read = true;
            first = first != nullptr ? first : &pair;
        }
    }
    return first;
}

std::string_view Pairs::text(Keys keys) {
    const Pair* pair = take(keys);
    return pair != nullptr ? pair->value : "";
}

std::optional<std::uint64_t> Pairs::count(Keys keys, std::uint64_t most) {
    const Pair* pair = take(keys);
    if (pair == nullptr) {
        return std::nullopt;
    }
    const std::string text = lowercase(pair->value);
    if (is_endless(text)) {
        return most;
    }
    const std::uint64_t unit = text.ends_with('k') ? 1024 : 1;
    const std::size_t ending = text.ends_with(".0") ? 2 : (unit > 1 ? 1 : 0);
    const auto number = parse_number<std::uint32_t>(text.substr(0, text.size() - ending));
    if (!number || *number * unit > most) {
        refuse(*pair, fmt::format("a whole number from 0 to {}", most));
        return std::nullopt;
    }
    return *number * unit;
}

void Pairs::read(Keys keys, double& real) {
    if (const Pair* pair = take(keys)) {
        const auto number = parse_number<double>(pair->value);
        if (number && *number >= 0 && *number <= 0x1p64) {
            real = *number;
        } else {
            refuse(*pair, "a number such as 12 or 0.5");
        }
    }
}

void Pairs::read(Keys keys, Seconds& time) {
    if (const Pair* pair = take(keys)) {
        const auto duration = is_endless(pair->value) ? latest_time : parse_duration(pair->value);
        if (duration && *duration <= latest_time) {
            time = std::chrono::ceil<std::chrono::minutes>(*duration);
        } else {
            refuse(*pair, "a time such as 30 (minutes) or 7-0 (days and hours)");
        }
    }
}

void Pairs::read(Keys keys, bool& truth) {
    if (const Pair* pair = take(keys)) {
        if (const auto wanted = parse_switch(pair->value)) {
            truth = *wanted;
        } else {
            refuse(*pair, "YES or NO");
        }
    }
}

void Pairs::refuse(const Pair& pair, std::string_view expected) {
    if (status_) {
        status_ = fail("{}: {} is {}, which is not {}", pair.place, pair.key, excerpt(pair.value),
                       expected);
    }
}

} // namespace fathom::select

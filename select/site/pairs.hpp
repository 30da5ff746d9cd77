// The Key=Value pairs that describe one thing, such as a node or a QOS, read into typed values.
#pragma once

#include "common/error.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <initializer_list>
#include <limits>

namespace fathom::select {

// The place of a line that stands in no file.
inline constexpr std::string_view set_option = "--set";

struct Pair {
    std::string_view key;
    std::string_view value;
    std::string_view place;
    bool is_read = false;
};

// Each reading leaves its target alone if none of the keys is there. Keys match in any letter case.
class Pairs {
public:
    using Keys = std::initializer_list<std::string_view>; // the spellings of one key

    // What was added first prevails. The texts must outlive this.
    void add(const Pair& pair);
    void add(const Pairs& others);

    [[nodiscard]] const std::vector<Pair>& all() const { return pairs_; }

    // Null if there is none. Marks the key as read.
    const Pair* take(Keys keys);
    std::string_view text(Keys keys);

    std::optional<std::uint64_t> count(Keys keys, std::uint64_t most = UINT32_MAX);
    void read(Keys keys, double& real);
    void read(Keys keys, Seconds& time); // rounded up to minutes, as Slurm does
    void read(Keys keys, bool& truth);

    template <std::unsigned_integral Number>
    void read(Keys keys, Number& number) {
        number =
            static_cast<Number>(count(keys, std::numeric_limits<Number>::max()).value_or(number));
    }

    template <typename Choice>
    void choose(Keys keys, Choice& choice,
                std::initializer_list<std::pair<std::string_view, Choice>> choices) {
        const Pair* pair = take(keys);
        if (pair == nullptr) {
            return;
        }
        std::string names;
        for (const auto& [name, meaning] : choices) {
            if (equal_ignoring_case(name, pair->value)) {
                choice = meaning;
                return;
            }
            names.append(names.empty() ? "one of " : ", ").append(name);
        }
        refuse(*pair, names);
    }

    // The first refusal is the status.
    void refuse(const Pair& pair, std::string_view expected);
    [[nodiscard]] const Status& status() const { return status_; }

private:
    std::vector<Pair> pairs_;
    Status status_;
};

} // namespace fathom::select

// Saves and loads what has been learned. Version 1 is lines of words, with times in seconds:
//
//   fathom-experience 1
//   bound PEAK TYPICAL_LIMIT
//   owner ID SURPRISE WEIGHT       the owner who has been idle longest comes first
//   run KIND SIZE LIMIT RUNTIME    of the owner above, the oldest first
//   end
#include "select/experience/experience.hpp"

#include "common/text.hpp"

#include <fmt/format.h>

namespace fathom::select {
namespace {

constexpr std::string_view format_name = "fathom-experience";
constexpr std::string_view format_version = "1";
constexpr std::size_t longest_line = 200;
constexpr double largest_real = 1e12;
constexpr double largest_log = 100;

using Words = std::vector<std::string_view>;

template <typename Number>
bool read(std::string_view word, Number least, Number most, Number& number) {
    const auto parsed = parse_number<Number>(word);
    number = parsed.value_or(least);
    return parsed && number >= least && number <= most;
}

class Loader {
public:
    bool read_line(const Words& words) {
        if (words.size() == 3 && words[0] == "bound") {
            return read_bound(words);
        }
        if (words.size() == 4 && words[0] == "owner") {
            return read_owner(words);
        }
        return words.size() == 5 && words[0] == "run" && read_run(words);
    }

    History history;
    WaitBound::State bound;

private:
    bool read_bound(const Words& words) {
        double peak = 0;
        double limit = 0;
        const bool valid =
            read(words[1], 0.0, largest_real, peak) && read(words[2], 0.0, largest_real, limit);
        bound = {RealSeconds(peak), RealSeconds(limit)};
        return valid;
    }

    bool read_owner(const Words& words) {
        const auto id = parse_number<std::uint64_t>(words[1]);
        if (!id || history.owners().size() == History::most_owners) {
            return false;
        }
        owner_ = &history.owner_of(*id);
        return read(words[2], -largest_log, largest_log, owner_->surprise.log_ratio) &&
               read(words[3], 0.0, largest_real, owner_->surprise.weight_s);
    }

    bool read_run(const Words& words) {
        History::Run run;
        const bool valid = owner_ != nullptr &&
                           read<std::uint64_t>(words[1], 0, UINT64_MAX, run.kind) &&
                           read<Amount>(words[2], 0, INT64_MAX - 1, run.size) &&
                           read<std::int32_t>(words[3], 1, no_limit.count(), run.limit_s) &&
                           read(words[4], 0, run.limit_s, run.runtime_s);
        if (valid) {
            history.add_run(*owner_, run);
        }
        return valid;
    }

    History::Owner* owner_ = nullptr;
};

} // namespace

std::string Experience::save() const {
    std::string text =
        fmt::format("{} {}\nbound {} {}\n", format_name, format_version,
                    bound_.state().peak.count(), bound_.state().typical_limit.count());
    std::vector<const std::pair<const std::uint64_t, History::Owner>*> entries;
    for (const auto& entry : forecaster_.history().owners()) {
        entries.push_back(&entry);
    }
    std::ranges::sort(entries, {}, [](const auto* entry) { return entry->second.updated; });
    for (const auto* entry : entries) {
        const auto& [id, owner] = *entry;
        text +=
            fmt::format("owner {} {} {}\n", id, owner.surprise.log_ratio, owner.surprise.weight_s);
        for (const History::Run& run : owner.runs) {
            text +=
                fmt::format("run {} {} {} {}\n", run.kind, run.size, run.limit_s, run.runtime_s);
        }
    }
    return text + "end\n";
}

Status Experience::load(std::string_view saved) {
    auto [line, rest] = split_once(saved, '\n');
    const auto [name, version] = split_once(line, ' ');
    if (name != format_name || !parse_number<unsigned>(version)) {
        return fail("this is not a scheduler's state: it does not begin with '{}'", format_name);
    }
    if (version != format_version) {
        return fail("the scheduler's state has version {}, and this release reads version {}",
                    *parse_number<unsigned>(version), format_version);
    }
    Loader loader;
    for (std::size_t number = 2; rest != "end\n"; ++number) {
        if (rest.empty()) {
            return fail("the scheduler's state is cut short at line {}", number);
        }
        std::tie(line, rest) = split_once(rest, '\n');
        if (line.size() > longest_line || !loader.read_line(split(line, " "))) {
            return fail("the scheduler's state is damaged at line {}", number);
        }
    }
    forecaster_ = Forecaster(std::move(loader.history));
    bound_ = WaitBound(loader.bound);
    return {};
}

} // namespace fathom::select

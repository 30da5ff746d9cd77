// Saves and loads what has been learned.
#include "select/experience/experience.hpp"

#include "common/json.hpp"
#include "common/text.hpp"

namespace fathom::select {

FATHOM_FIELDS(History::Run, it.kind, it.size, it.limit_s, it.runtime_s)
FATHOM_FIELDS(History::Surprise, it.log_ratio, it.weight_s)
FATHOM_FIELDS(WaitBound::State, it.peak, it.typical_limit)

namespace {

struct SavedOwner {
    std::uint64_t id = 0;
    History::Surprise surprise;
    std::vector<History::Run> runs; // the oldest first
};
FATHOM_FIELDS(SavedOwner, it.id, it.surprise, it.runs)

struct SavedExperience {
    WaitBound::State bound;
    std::vector<SavedOwner> owners; // who has been idle longest comes first
};
FATHOM_FIELDS(SavedExperience, it.bound, it.owners)

constexpr JsonFormat experience_format{"fathom-experience", 2};

// Whether the words after the first are these numbers.
template <typename... Numbers>
bool read_numbers(const std::vector<std::string_view>& words, Numbers&... numbers) {
    std::size_t index = 0;
    const auto read = [&]<typename Number>(Number& number) {
        const auto parsed = parse_number<Number>(words[++index]);
        number = parsed.value_or(0);
        return parsed.has_value();
    };
    return words.size() == sizeof...(numbers) + 1 && (read(numbers) && ...);
}

// A line of version 1: "bound PEAK TYPICAL_LIMIT", "owner ID SURPRISE WEIGHT", or, for the owner
// above, "run KIND SIZE LIMIT RUNTIME".
bool add_line(std::string_view line, SavedExperience& saved) {
    const auto words = split(line, " ");
    if (line.starts_with("owner ")) {
        SavedOwner& owner = saved.owners.emplace_back();
        return read_numbers(words, owner.id, owner.surprise.log_ratio, owner.surprise.weight_s);
    }
    if (line.starts_with("run ") && !saved.owners.empty()) {
        History::Run& run = saved.owners.back().runs.emplace_back();
        return read_numbers(words, run.kind, run.size, run.limit_s, run.runtime_s);
    }
    double peak = 0;
    double limit = 0;
    const bool is_bound = line.starts_with("bound ") && read_numbers(words, peak, limit);
    saved.bound = {RealSeconds(peak), RealSeconds(limit)};
    return is_bound;
}

Result<SavedExperience> read_any_version(std::string_view text) {
    auto [line, rest] = split_once(text, '\n');
    if (line != "fathom-experience 1") {
        return experience_format.read<SavedExperience>(text);
    }
    SavedExperience saved;
    for (std::size_t number = 2; rest != "end\n"; ++number) {
        if (rest.empty()) {
            return fail("this fathom-experience is cut short at line {}", number);
        }
        std::tie(line, rest) = split_once(rest, '\n');
        if (!add_line(line, saved)) {
            return fail("this fathom-experience is damaged at line {}", number);
        }
    }
    return saved;
}

bool is_amount(double number) {
    return number >= 0 && number <= 1e12;
}

bool is_possible(const SavedOwner& owner) {
    constexpr double largest_log = 100;
    return std::abs(owner.surprise.log_ratio) <= largest_log &&
           is_amount(owner.surprise.weight_s) &&
           std::ranges::all_of(owner.runs, [](const History::Run& run) {
               return run.size >= 0 && run.size < INT64_MAX && run.limit_s >= 1 &&
                      run.limit_s <= no_limit.count() && run.runtime_s >= 0 &&
                      run.runtime_s <= run.limit_s;
           });
}

} // namespace

std::string Experience::save() const {
    std::vector<const std::pair<const std::uint64_t, History::Owner>*> entries;
    for (const auto& entry : forecaster_.history().owners()) {
        entries.push_back(&entry);
    }
    std::ranges::sort(entries, {}, [](const auto* entry) { return entry->second.updated; });
    SavedExperience saved{.bound = bound_.state()};
    for (const auto* entry : entries) {
        saved.owners.push_back({entry->first, entry->second.surprise, entry->second.runs});
    }
    return experience_format.write(saved);
}

Status Experience::load(std::string_view saved) {
    const auto read = read_any_version(saved);
    if (!read) {
        return failure_of(read);
    }
    if (!is_amount(read->bound.peak.count()) || !is_amount(read->bound.typical_limit.count()) ||
        read->owners.size() > History::most_owners ||
        !std::ranges::all_of(read->owners, is_possible)) {
        return fail("this fathom-experience has a value that cannot be");
    }
    History history;
    for (const SavedOwner& entry : read->owners) {
        History::Owner& owner = history.owner_of(entry.id);
        owner.surprise = entry.surprise;
        for (const History::Run& run : entry.runs) {
            history.add_run(owner, run);
        }
    }
    forecaster_ = Forecaster(std::move(history));
    bound_ = WaitBound(read->bound);
    return {};
}

} // namespace fathom::select

// The stock priorities of lifted jobs, on disk.
#include "select/live/ledger.hpp"

#include "common/json.hpp"
#include "common/text.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

struct LedgerEntry {
    std::uint32_t job = 0;
    std::uint32_t priority = 0;
};
FATHOM_FIELDS(LedgerEntry, it.job, it.priority)

constexpr JsonFormat ledger_format{"fathom-priorities", 2};

// Enough for three million jobs.
constexpr std::size_t longest_ledger = std::size_t{128} << 20U;

// Version 1 is a header, and then lines of "JOB PRIORITY".
Result<std::vector<LedgerEntry>> entries_in(std::string_view text) {
    const auto [header, rest] = split_once(text, '\n');
    if (header != "fathom-priorities 1") {
        return ledger_format.read<std::vector<LedgerEntry>>(text);
    }
    std::vector<LedgerEntry> entries;
    for (const std::string_view line : split(rest, "\n")) {
        const auto [job, priority] = split_once(line, ' ');
        entries.push_back({parse_number<std::uint32_t>(job).value_or(0),
                           parse_number<std::uint32_t>(priority).value_or(0)});
    }
    return entries;
}

} // namespace

Path ledger_path(const Path& state_folder) {
    return state_folder / "fathom_priorities";
}

Status write_ledger(const Path& state_folder, const Ledger& ledger) {
    if (ledger.empty()) {
        std::error_code failure;
        std::filesystem::remove(ledger_path(state_folder), failure);
        if (failure) {
            return fail("cannot remove {}: {}", ledger_path(state_folder).string(),
                        failure.message());
        }
        return {};
    }
    std::vector<LedgerEntry> entries;
    entries.reserve(ledger.size());
    for (const auto& [job, priority] : ledger) {
        entries.push_back({job, priority});
    }
    return replace_file(ledger_path(state_folder), ledger_format.write(entries), 0600);
}

Result<Ledger> read_ledger(const Path& state_folder) {
    const Path path = ledger_path(state_folder);
    const auto text = read_file(path, longest_ledger);
    if (!text) {
        return text.error().code == ENOENT ? Result<Ledger>() : failure_of(text);
    }
    const auto entries = entries_in(*text);
    if (!entries) {
        return fail("{}: {}", path.string(), entries.error().message);
    }
    Ledger ledger;
    for (const auto& [job, priority] : *entries) {
        if (job == 0 || priority == 0) {
            return fail("{} is damaged", path.string());
        }
        ledger[job] = priority;
    }
    return ledger;
}

Ledger lifted_among(std::span<const SavedJob> jobs, const Ledger& ledger, bool counts_down) {
    std::vector<std::pair<SavedJob, std::int64_t>> gains;
    for (const SavedJob& job : jobs) {
        // A task that has left its array may have a copy of its lift.
        const auto entry = ledger.find(ledger.contains(job.id) ? job.id : job.array_id);
        if (entry != ledger.end()) {
            gains.emplace_back(job, std::int64_t{job.priority} - entry->second);
        }
    }
    // priority/basic counts down, and once it has gone down by a million, a restart raises all jobs
    // by the same amount. That is no lift.
    constexpr std::int64_t least_boost = 1'000'000;
    const auto least =
        std::ranges::min_element(gains, {}, [](const auto& gain) { return gain.second; });
    const std::int64_t boost =
        counts_down && least != gains.end() && least->second >= least_boost ? least->second : 0;
    Ledger lifted;
    for (const auto& [job, gain] : gains) {
        if (gain > boost) {
            lifted[job.id] = job.priority - (gain - boost);
        }
    }
    return lifted;
}

} // namespace fathom::live

// The stock priorities of lifted jobs, on disk: a header, then lines of "JOB PRIORITY".
#include "select/live/ledger.hpp"

#include "common/text.hpp"

namespace fathom::live {
namespace {

constexpr std::string_view header = "fathom-priorities 1";

// Enough for three million jobs.
constexpr std::size_t longest_ledger = std::size_t{64} << 20U;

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
    std::string text = fmt::format("{}\n", header);
    for (const auto& [job, priority] : ledger) {
        text += fmt::format("{} {}\n", job, priority);
    }
    return replace_file(ledger_path(state_folder), text, 0600);
}

Result<Ledger> read_ledger(const Path& state_folder) {
    const Path path = ledger_path(state_folder);
    const auto text = read_file(path, longest_ledger);
    if (!text) {
        return text.error().code == ENOENT ? Result<Ledger>() : failure_of(text);
    }
    const auto [first_line, rest] = split_once(*text, '\n');
    if (first_line != header) {
        return fail("{} is damaged, or of a later Fathom", path.string());
    }
    Ledger ledger;
    for (const std::string_view line : split(rest, "\n")) {
        const auto [job_text, priority_text] = split_once(line, ' ');
        const auto job = parse_number<std::uint32_t>(job_text);
        const auto priority = parse_number<std::uint32_t>(priority_text);
        if (!job || priority.value_or(0) == 0) {
            return fail("{} is damaged", path.string());
        }
        ledger[*job] = *priority;
    }
    return ledger;
}

} // namespace fathom::live

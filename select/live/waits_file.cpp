// Keeps the waits of pending and running jobs across a restart.
#include "common/json.hpp"
#include "common/record/schema.hpp"
#include "select/live/waits.hpp"

namespace fathom::live {

FATHOM_FIELDS(Wait, it.id, it.submit, it.spells, it.reason, it.since, it.predicted_runtime,
              it.advised_start, it.expected_start, it.expected_from, it.expected_by, it.passes)
FATHOM_FIELDS(SavedWaits, it.observed, it.is_final, it.pending, it.started)

constexpr JsonFormat waits_format{"fathom-waits", 1};

// Enough for two million jobs.
constexpr std::size_t longest_waits_file = std::size_t{512} << 20U;

Path waits_path(const Path& state_folder) {
    return state_folder / "fathom_waits";
}

Status write_waits(const Path& state_folder, const SavedWaits& waits) {
    return replace_file(waits_path(state_folder), waits_format.write(waits), 0600);
}

Result<SavedWaits> read_waits(const Path& state_folder) {
    const Path path = waits_path(state_folder);
    const auto text = read_file(path, longest_waits_file);
    if (!text) {
        return text.error().code == ENOENT ? Result<SavedWaits>() : failure_of(text);
    }
    return waits_format.read<SavedWaits>(*text).map_error([&](const Error& error) {
        return Error{fmt::format("{}: {}", path.string(), error.message)};
    });
}

} // namespace fathom::live

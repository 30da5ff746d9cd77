// The boards' current state in the store: boards/NODE.state, and boards/failed/NODE.BOARD. Where
// job ids are private, they are only in the admins' copy of the state, boards/NODE.private.
#include "gres/status.hpp"

#include "common/folders.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace fathom::vfpga {
namespace {

constexpr double thousandths = 1e3;

Path states_folder(const Path& store) {
    return store / "boards";
}

Path failures_folder(const Path& store) {
    return states_folder(store) / "failed";
}

std::vector<Path> entries_of(const Path& folder) {
    std::vector<Path> paths;
    for (const std::string& name : names_in(folder).value_or(std::vector<std::string>())) {
        paths.push_back(folder / name);
    }
    // node9 comes before node10.
    std::ranges::sort(paths, [](const Path& one, const Path& other) {
        return ::strverscmp(one.c_str(), other.c_str()) < 0;
    });
    return paths;
}

TenantState tenant_from(const Words& words) {
    const auto seconds = [&](std::string_view key) {
        return RealSeconds(words.number<std::int64_t>(key) / thousandths);
    };
    return {words.number<std::uint32_t>("job"),
            words.number<unsigned>("slots"),
            seconds("held"),
            seconds("busy"),
            seconds("waited"),
            words.number<std::uint64_t>("peak"),
            words.number<int>("bypassed") != 0};
}

Path private_copy_of(Path state) {
    return state.replace_extension(".private");
}

Result<std::vector<Words>> read_state(const Path& path) {
    return read_document(private_copy_of(path)).or_else([&](const Error&) {
        return read_document(path);
    });
}

Status write_state(const Path& path, std::span<const BoardState> boards, Timestamp updated,
                   mode_t mode) {
    std::vector<Words> lines = to_lines(boards);
    lines.emplace_back().add("updated", updated.time_since_epoch().count());
    return replace_file(path, to_document(lines), mode, Durability::survives_kill);
}

std::vector<BoardState> without_job_ids(std::span<const BoardState> boards) {
    std::vector<BoardState> states(boards.begin(), boards.end());
    for (BoardState& state : states) {
        for (TenantState& tenant : state.tenants) {
            tenant.job_id = 0;
        }
    }
    return states;
}

Status write_private_state(const Path& path, std::span<const BoardState> boards,
                           Timestamp updated) {
    return write_state(private_copy_of(path), boards, updated, 0640).and_then([&] {
        return write_state(path, without_job_ids(boards), updated, 0644);
    });
}

std::vector<Path> state_files(const Path& store) {
    std::vector<Path> paths = entries_of(states_folder(store));
    std::erase_if(paths, [](const Path& path) { return path.extension() != ".state"; });
    return paths;
}

std::vector<BoardState> states_in(const Path& path, const Result<std::vector<Words>>& lines) {
    std::vector<BoardState> states;
    if (!lines || lines->empty()) {
        return states;
    }
    const Timestamp updated(Seconds(lines->back().number<std::uint32_t>("updated")));
    for (const Words& words : *lines) {
        if (auto board = board_from(words)) {
            const auto milliwatts = words.number<std::uint32_t>("milliwatts");
            states.push_back(
                {.node = path.stem(),
                 .board = std::move(*board),
                 .fault = words.text("fault"),
                 .image = words.text("loaded"),
                 .watts = milliwatts ? std::optional(milliwatts / thousandths) : std::nullopt,
                 .plugin_live = words.number<int>("live") != 0,
                 .updated = updated});
        } else if (!states.empty() && !words.text("job").empty()) {
            states.back().tenants.push_back(tenant_from(words));
        }
    }
    return states;
}

} // namespace

unsigned BoardState::slots_in_use() const {
    unsigned count = 0;
    for (const TenantState& tenant : tenants) {
        count += tenant.slots;
    }
    return count;
}

// A board's line is followed by those of its tenants.
std::vector<Words> to_lines(std::span<const BoardState> boards) {
    const auto rounded = [](double value) { return std::llround(value * thousandths); };
    std::vector<Words> lines;
    for (const BoardState& state : boards) {
        lines.push_back(to_words(state.board)
                            .add("fault", state.fault)
                            .add("loaded", state.image)
                            .add("milliwatts", rounded(state.watts.value_or(0)))
                            .add("live", state.plugin_live));
        for (const TenantState& tenant : state.tenants) {
            lines.emplace_back()
                .add("job", tenant.job_id)
                .add("slots", tenant.slots)
                .add("held", rounded(tenant.held.count()))
                .add("busy", rounded(tenant.busy.count()))
                .add("waited", rounded(tenant.waited.count()))
                .add("peak", tenant.peak_memory_bytes)
                .add("bypassed", tenant.bypassed);
        }
    }
    return lines;
}

std::vector<BoardState> read_board_states(const Path& store) {
    std::vector<BoardState> states;
    for (const Path& path : state_files(store)) {
        std::ranges::move(states_in(path, read_state(path)), std::back_inserter(states));
    }
    return states;
}

Status hide_job_ids(const Path& store) {
    const auto names_a_job = [](const BoardState& state) {
        return std::ranges::any_of(state.tenants, &TenantState::job_id);
    };
    Status hidden;
    for (const Path& path : state_files(store)) {
        if (const auto states = states_in(path, read_document(path));
            hidden && std::ranges::any_of(states, names_a_job)) {
            hidden = write_private_state(path, states, states.front().updated);
        }
    }
    return hidden;
}

Status write_board_states(const Path& store, const std::string& node,
                          std::span<const BoardState> boards, Audience audience) {
    for (const Path& folder : {states_folder(store), failures_folder(store)}) {
        if (Status made = make_folder(folder, 0755); !made) {
            return made;
        }
    }
    for (const BoardState& state : boards) {
        const Path mark = failures_folder(store) / fmt::format("{}.{}", node, state.board.name);
        if (state.fault.empty()) {
            ::unlink(mark.c_str());
        } else if (auto marked = replace_file(mark, "", 0644, Durability::survives_kill); !marked) {
            return marked;
        }
    }
    const Path path = states_folder(store) / (node + ".state");
    if (boards.empty() || audience == Audience::everybody) {
        ::unlink(private_copy_of(path).c_str());
    }
    if (boards.empty()) {
        ::unlink(path.c_str());
        return {};
    }
    return audience == Audience::everybody ? write_state(path, boards, now(), 0644)
                                           : write_private_state(path, boards, now());
}

BoardNames read_failed_boards(const Path& store) {
    BoardNames names;
    for (const Path& path : entries_of(failures_folder(store))) {
        if (path.has_extension()) {
            names.emplace(path.stem(), path.extension().native().substr(1));
        }
    }
    return names;
}

} // namespace fathom::vfpga

// The boards' current state, which each host's fathomd publishes in the store: for sfathom, and for
// the select plugin, since Slurm carries nothing of it from a node to the controller.
#pragma once

#include "common/time.hpp"
#include "gres/board.hpp"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace fathom::vfpga {

// An unchanged state is written again this often, so that an older one means that fathomd is down.
inline constexpr Seconds status_heartbeat{30};

struct TenantState {
    std::uint32_t job_id = 0; // 0: the reader may not know it
    unsigned slots = 0;
    RealSeconds held{};
    RealSeconds busy{};
    RealSeconds waited{};
    std::uint64_t peak_memory_bytes = 0;
    bool bypassed = false;
};

struct BoardState {
    std::string node;
    Board board;
    std::string fault; // empty for a sound board
    std::string image; // the last one loaded through the layer
    std::optional<double> watts;
    std::vector<TenantState> tenants;
    bool plugin_live = false; // slurmd is running with the GRES plugin
    Timestamp updated;

    [[nodiscard]] bool is_stale() const { return now() - updated > 3 * status_heartbeat; }
    [[nodiscard]] unsigned slots_in_use() const;
};

// By node, then in the node's order.
std::vector<BoardState> read_board_states(const Path& store);

// Who may know the tenants' job ids.
enum class Audience { everybody, admins };

// Of one node. With no boards, the node's state is withdrawn.
Status write_board_states(const Path& store, const std::string& node,
                          std::span<const BoardState> boards, Audience audience);

// Rewrites for admins the states that were written for everybody.
Status hide_job_ids(const Path& store);

// Without the time, to tell whether anything has changed.
std::vector<Words> to_lines(std::span<const BoardState> boards);

// Node and board. This reads one short folder, however many nodes there are.
using BoardNames = std::set<std::pair<std::string, std::string>>;
BoardNames read_failed_boards(const Path& store);

} // namespace fathom::vfpga

// The node's own check of a step that Slurm gave slots. The select plugin may be missing, or
// misled.
#pragma once

#include "gres/image.hpp"
#include "gres/node/lease.hpp"

#include <span>

namespace fathom::vfpga {

// The GRES plugin leaves these two in slurmstepd's own environment, which no job can set: the
// NodeBoards, and Slurm's numbers of the step's slots, joined by commas.
inline constexpr const char* boards_variable = "FATHOM_VFPGA_NODE_BOARDS";
inline constexpr const char* slots_variable = "FATHOM_VFPGA_STEP_SLOTS";

struct NodeBoards {
    std::vector<Board> boards;
    std::string problem; // with gres.conf; the boards then have only their files, for the cgroup
};

std::string to_text(const NodeBoards& node);
NodeBoards parse_node_boards(std::string_view text);

struct Seat {
    std::size_t board = 0;
    Slots slots = 0; // none if the step has none
};

// Fails unless the slots lie on one board.
Result<Seat> locate_slots(std::span<const Board> boards, std::string_view slot_numbers);

// Fails, with the reason, unless the board is sound, fits the image, and has no tenant whom this
// job may not join.
Result<HeldLease> admit(const Folders& folders, const Lease& lease, const Image& image,
                        BoardSharing sharing);

} // namespace fathom::vfpga

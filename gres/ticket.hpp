// What slurmstepd tells the OpenCL layer in a step, through the environment. The broker does not
// rely on any of it.
#pragma once

#include "gres/board.hpp"

#include <string>
#include <vector>

namespace fathom::vfpga {

inline constexpr const char* ticket_variable = "FATHOM_VFPGA_TICKET";
inline constexpr const char* layer_library = "libfathom_vfpga_layer.so";

struct Ticket {
    std::vector<Board> boards; // all of the node's
    std::size_t board = 0;     // the step's, if it has slots
    Slots slots = 0;
    Path page;
    Path socket;
    std::string layers; // OPENCL_LAYERS as the step began with it

    [[nodiscard]] const Board& own_board() const { return boards.at(board); }
    [[nodiscard]] bool whole_board() const { return slots == own_board().all_slots(); }
};

std::string to_text(const Ticket& ticket);
Result<Ticket> parse_ticket(std::string_view text);

} // namespace fathom::vfpga

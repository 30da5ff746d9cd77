// Where in the machine a board sits, from hwloc.
#pragma once

#include "gres/board.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fathom::vfpga {

struct Locality {
    std::optional<unsigned> numa_node;
    std::string cores; // for Cores= in gres.conf; empty if no core is nearer than another
};

// One for each board.
std::vector<Locality> locate_boards(std::span<const Board> boards);

} // namespace fathom::vfpga

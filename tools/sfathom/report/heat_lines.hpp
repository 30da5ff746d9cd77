// A heat map in characters.
#pragma once

#include "tools/sfathom/report/screen.hpp"

namespace fathom::report {

struct HeatLine {
    std::string ranks;
    std::string cells;
};

// At most `rows` lines of `columns` cells, each showing the slowest of its ranks.
std::vector<HeatLine> heat_lines(const HeatMap& map, std::uint32_t ranks, std::size_t rows,
                                 std::size_t columns, bool in_colour);

std::string heat_legend(bool in_colour);

} // namespace fathom::report

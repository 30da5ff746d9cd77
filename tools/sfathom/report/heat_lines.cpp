// A heat map in characters. The shades say everything, and colour only adds to them.
#include "tools/sfathom/report/heat_lines.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fathom::report {
namespace {

struct Shade {
    int least_percent; // of full speed
    std::string_view glyph;
    int colour; // of the terminal's 256
};

constexpr Shade shades[] = {
    {90, "·", 244}, {75, "░", 220}, {60, "▒", 208}, {40, "▓", 202}, {0, "█", 160}};

struct Range {
    std::size_t begin;
    std::size_t end;
};

// Null where nothing was measured.
const Shade* shade_of(const HeatMap& map, Range rows, Range columns) {
    std::optional<std::size_t> slowest;
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
        std::size_t sum = 0;
        std::size_t count = 0;
        for (std::size_t column = columns.begin; column < columns.end; ++column) {
            if (const auto cell = map.cells[row * map.columns + column]; cell != HeatMap::no_data) {
                sum += cell;
                ++count;
            }
        }
        if (count > 0) {
            slowest = std::min(slowest.value_or(sum / count), sum / count);
        }
    }
    return !slowest ? nullptr : std::ranges::find_if(shades, [&](const Shade& shade) {
        return static_cast<int>(100 * *slowest / HeatMap::full_speed) >= shade.least_percent;
    });
}

std::string painted(const Shade& shade, bool in_colour) {
    return in_colour ? fmt::format("\033[38;5;{}m{}\033[0m", shade.colour, shade.glyph)
                     : std::string(shade.glyph);
}

} // namespace

std::vector<HeatLine> heat_lines(const HeatMap& map, std::uint32_t ranks, std::size_t rows,
                                 std::size_t columns, bool in_colour) {
    const std::size_t map_rows = rows_of(map);
    const std::size_t rows_per_line = (map_rows + rows - 1) / rows;
    std::vector<HeatLine> lines;
    for (std::size_t row = 0; row < map_rows; row += rows_per_line) {
        const Range band{row, std::min(row + rows_per_line, map_rows)};
        const auto end_rank = std::min<std::size_t>(band.end * map.ranks_per_row, ranks);
        HeatLine line{ranks_between(row * map.ranks_per_row, end_rank - 1)};
        for (std::size_t column = 0; column < columns; ++column) {
            const std::size_t begin = column * map.columns / columns;
            const std::size_t end = std::max(begin + 1, (column + 1) * map.columns / columns);
            const Shade* shade = shade_of(map, band, {begin, end});
            line.cells += shade != nullptr ? painted(*shade, in_colour) : " ";
        }
        lines.push_back(std::move(line));
    }
    return lines;
}

std::string heat_legend(bool in_colour) {
    std::string legend = painted(shades[0], in_colour) + " full speed";
    for (std::size_t index = 1; index < std::size(shades); ++index) {
        legend += fmt::format("  {} <{}%", painted(shades[index], in_colour),
                              shades[index - 1].least_percent);
    }
    return legend;
}

} // namespace fathom::report

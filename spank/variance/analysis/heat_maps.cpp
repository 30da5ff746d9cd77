// Normalised performance over ranks and time: the share of a cell that was not excess. Against the
// activity's own time, a microsecond of IO that took two would look like a disaster.
#include "spank/variance/analysis/heat_maps.hpp"

#include <algorithm>
#include <cmath>

namespace fathom::variance {
namespace {

constexpr std::uint32_t max_rows = 128;

HeatMap draw(const Job& job, Activity activity, Measure time, Judged excess) {
    const std::uint32_t ranks = job.rows.back().timeline.rank + 1;
    HeatMap map{
        .activity = activity,
        .ranks_per_row = (ranks + max_rows - 1) / max_rows,
        .columns = static_cast<std::uint32_t>(job.columns),
        .column_width = RealSeconds(job.width),
    };
    map.cells.assign(((ranks - 1) / map.ranks_per_row + 1) * job.columns, HeatMap::no_data);
    for (const Row& row : job.rows) {
        std::size_t cell = row.timeline.rank / map.ranks_per_row * job.columns + row.offset;
        for (const Period& period : row.timeline.periods) {
            const bool judged = period[Judged::covered] > 0 || period[excess] > 0;
            if (period[time] > 0 && period[Measure::wall] > 0 && judged) {
                const float speed =
                    1 - std::clamp(period[excess] / period[Measure::wall], 0.F, 1.F);
                const auto shade =
                    static_cast<std::uint8_t>(std::lround(speed * HeatMap::full_speed));
                map.cells[cell] = std::min(map.cells[cell], shade);
            }
            ++cell;
        }
    }
    return map;
}

} // namespace

std::vector<HeatMap> draw_heat_maps(const Job& job) {
    std::vector maps{
        draw(job, Activity::computation, Measure::computation, Judged::computation_excess),
        draw(job, Activity::communication, Measure::communication, Judged::communication_excess),
        draw(job, Activity::io, Measure::io, Judged::io_excess),
    };
    std::erase_if(
        maps, [](const HeatMap& map) { return std::ranges::min(map.cells) == HeatMap::no_data; });
    return maps;
}

} // namespace fathom::variance

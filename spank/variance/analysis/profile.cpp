// Arithmetic on periods and timelines.
#include "spank/variance/analysis/profile.hpp"

#include "spank/variance/recording.hpp"

#include <algorithm>
#include <cmath>

namespace fathom::variance {

float Period::own_loss() const {
    const float work = judged[Judged::computation_excess] + judged[Judged::io_excess];
    const float net = work + judged[Judged::communication_excess];
    return std::min({std::max(work, measured[Measure::denied]), net, measured[Measure::wall]});
}

void Period::add(const Period& other, float weight) {
    if (measured[Measure::wall] <= 0 || other.own_loss() * weight > own_loss()) {
        site = other.site;
        cpu = other.cpu;
        thread = other.thread;
    }
    measured.add(other.measured, weight);
    judged.add(other.judged, weight);
}

Period Timeline::total() const {
    Period sum;
    for (const Period& period : periods) {
        sum.measured.add(period.measured);
        sum.judged.add(period.judged);
    }
    return sum;
}

void Timeline::coarsen(std::uint32_t new_level) {
    if (new_level <= level || periods.empty()) {
        return;
    }
    const std::uint32_t shift = new_level - level;
    const auto merge = [&]<typename Cell>(std::vector<Cell>& cells) {
        std::vector<Cell> merged;
        for (std::int64_t index = 0; index < std::ssize(cells); ++index) {
            merged.resize(((first_column + index) >> shift) - (first_column >> shift) + 1);
            merged.back().add(cells[index]);
        }
        cells = std::move(merged);
    };
    merge(periods);
    merge(counters);
    first_column >>= shift;
    level = new_level;
}

double column_width(std::uint32_t level) {
    return std::ldexp(shortest_interval, static_cast<int>(level));
}

std::uint32_t level_for(double seconds) {
    std::uint32_t level = 0;
    // Each end may reach into one more column.
    while (level < max_level && seconds > column_width(level) * (max_columns - 2)) {
        ++level;
    }
    return level;
}

} // namespace fathom::variance

// Reduces the threads of a process to one timeline. The others wait for the slowest, so in each
// column the thread that lost most stands for the process.
#include "spank/variance/analysis/timeline.hpp"

#include <algorithm>
#include <span>

namespace fathom::variance {
namespace {

// Below this share of a CPU, a thread is a runtime's helper.
constexpr float least_busy = 0.05F;

// Another thread takes a column over only if it lost this much more of it.
constexpr float takeover_margin = 0.05F;

float sum_of(const Thread& track, Measure measure) {
    float sum = 0;
    for (const Interval& interval : track.intervals) {
        sum += interval.measured[measure];
    }
    return sum;
}

// The tracks worth judging, the one that computed most first. The process's first thread has the
// most series, so it wins a near tie.
std::vector<std::uint32_t> working_tracks(const Program& recording) {
    const std::vector<Thread>& tracks = recording.threads;
    std::vector<std::uint32_t> working;
    for (std::uint32_t index = 0; index < tracks.size(); ++index) {
        const Thread& track = tracks[index];
        const bool is_rank = index == 0 && static_cast<Model>(recording.model) != Model::threads;
        const float wanted_cpu = sum_of(track, Measure::on_cpu) + sum_of(track, Measure::denied);
        if (!track.intervals.empty() &&
            (is_rank || wanted_cpu >= least_busy * sum_of(track, Measure::wall))) {
            working.push_back(index);
        }
    }
    std::ranges::sort(working, std::greater(), [&](std::uint32_t index) {
        return sum_of(tracks[index], Measure::computation) * (index == 0 ? 2 : 1);
    });
    return working;
}

// Spreads each interval's cell over the columns that it overlaps.
template <typename Cell>
std::vector<Cell> resample(const Thread& track, std::span<const Cell> cells,
                           const Timeline& timeline) {
    const double width = column_width(timeline.level);
    const auto position = [&](double time) {
        return time / width - static_cast<double>(timeline.first_column);
    };
    std::vector<Cell> columns(timeline.periods.size());
    double begin = position(track.start);
    for (std::size_t index = 0; index < track.intervals.size(); ++index) {
        const double end = position(track.intervals[index].end);
        for (auto column = static_cast<std::size_t>(begin); column < columns.size(); ++column) {
            const auto left = static_cast<double>(column);
            const double overlap = std::min(end, left + 1) - std::max(begin, left);
            if (overlap <= 0) {
                break;
            }
            columns[column].add(cells[index], static_cast<float>(overlap / (end - begin)));
        }
        begin = end;
    }
    return columns;
}

void keep_slower(Period& kept, const Period& other) {
    const float wall = std::max(kept[Measure::wall], other[Measure::wall]);
    const bool slower = other.own_loss() > std::max(kept.own_loss(), 0.0F) + takeover_margin * wall;
    if (slower || kept[Measure::wall] < other[Measure::wall] / 2) {
        kept = other;
    }
}

} // namespace

std::optional<Timeline> make_timeline(const Program& recording, const SiteIndex& site_index) {
    const auto working = working_tracks(recording);
    if (working.empty()) {
        return std::nullopt;
    }
    Timeline timeline{
        .rank = recording.rank,
        .world_size = recording.world_size,
        .model = static_cast<Model>(recording.model),
        .finished = recording.finished != 0,
        .overflowed = recording.track_count > max_tracks || recording.series_count > max_series,
        .threads = static_cast<std::uint32_t>(working.size()),
        .allowed_cpus = recording.allowed_cpus,
        .start = latest_time,
    };
    double end = 0;
    for (const std::uint32_t index : working) {
        timeline.start = std::min(timeline.start, recording.threads[index].start);
        end = std::max(end, recording.threads[index].intervals.back().end);
    }
    timeline.level = level_for(end - timeline.start);
    const double width = column_width(timeline.level);
    timeline.first_column = static_cast<std::int64_t>(timeline.start / width);
    timeline.periods.resize(static_cast<std::int64_t>(end / width) - timeline.first_column + 1);

    for (const std::uint32_t index : working) {
        const Thread& track = recording.threads[index];
        JudgedThread thread = judge_thread(recording, index, site_index);
        const auto columns = resample<Period>(track, thread.periods, timeline);
        if (index == working.front()) {
            timeline.periods = columns;
            timeline.workloads = std::move(thread.workloads);
        }
        for (std::size_t column = 0; column < columns.size(); ++column) {
            keep_slower(timeline.periods[column], columns[column]);
        }
        if (!track.counters.empty()) {
            timeline.counters = resample<Counters>(track, track.counters, timeline);
        }
    }
    return timeline;
}

} // namespace fathom::variance

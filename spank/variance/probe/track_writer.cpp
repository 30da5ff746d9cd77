// Adds one thread's sums to the mapped file, within its fixed size.
#include "spank/variance/probe/track_writer.hpp"

#include <algorithm>
#include <atomic>
#include <span>

namespace fathom::variance {
namespace {

// The first thread makes the MPI calls, which need far more series than a worker's barriers.
constexpr std::uint32_t kept_for_first_track = 192;

// A minor transition may become slow later, and will then need its earlier times.
constexpr std::uint32_t open_to_minor = 256;

template <typename Cell>
void merge_pairs(std::array<Cell, max_intervals>& cells) {
    for (std::size_t index = 0; index < max_intervals / 2; ++index) {
        cells[index] = cells[2 * index];
        cells[index].add(cells[2 * index + 1]);
    }
    std::ranges::fill(std::span(cells).last(max_intervals / 2), Cell{});
}

} // namespace

TrackWriter::TrackWriter(Recording& recording, std::uint32_t track, double start)
    : recording_(recording), number_(track), track_(recording.tracks[track]) {
    track_.start = start;
}

Series* TrackWriter::new_series(bool is_major) {
    const std::uint32_t used = std::atomic_ref(recording_.series_count).load();
    if ((number_ != 0 && used >= max_series - kept_for_first_track) ||
        (!is_major && used >= open_to_minor)) {
        return nullptr;
    }
    const std::uint32_t index = claim(recording_.series_count, max_series);
    if (index >= max_series) {
        return nullptr;
    }
    Series& series = recording_.series[index];
    series.halvings = track_.halvings;
    std::atomic_ref(series.owner).store(number_ + 1);
    return &series;
}

void TrackWriter::add(Series& series, const Fragments& fragments) const {
    series.intervals[open_].add(fragments);
}

void TrackWriter::add(const Counters& counters) const {
    recording_.counters[open_].add(counters);
}

void TrackWriter::advance(const Tally<Measure>& measured, double end, std::uint32_t cpu) {
    Interval& interval = track_.intervals[open_];
    interval.add({end, measured, cpu});
    track_.interval_count = open_ + 1;
    // Snapshots come a little early as often as a little late.
    if (interval.measured[Measure::wall] >= length_ - shortest_interval / 2 &&
        ++open_ == max_intervals) {
        halve();
    }
}

void TrackWriter::halve() {
    const std::uint32_t used = std::atomic_ref(recording_.series_count).load();
    for (Series& series : std::span(recording_.series).first(std::min(used, max_series))) {
        if (std::atomic_ref(series.owner).load() == number_ + 1) {
            ++series.halvings;
            merge_pairs(series.intervals);
        }
    }
    if (number_ == 0 && recording_.has_counters != 0) {
        merge_pairs(recording_.counters);
    }
    merge_pairs(track_.intervals);
    open_ = max_intervals / 2;
    track_.interval_count = open_;
    ++track_.halvings;
    // A program whose calls are far apart has had longer intervals all along.
    length_ = std::max(2 * length_, (track_.intervals[open_ - 1].end - track_.start) / open_);
}

} // namespace fathom::variance

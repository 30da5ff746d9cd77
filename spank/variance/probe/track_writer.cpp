// Adds one thread's sums to the mapped file, within its part of it.
#include "spank/variance/probe/track_writer.hpp"

#include "spank/preload/step_file.hpp"
#include "spank/variance/probe/recording_file.hpp"

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

namespace fathom::variance {
namespace {

// The first thread makes the MPI calls, which need far more series than a worker's barriers.
constexpr std::uint32_t kept_for_first_track = 192;

// A minor transition may become slow later, and will then need its earlier times.
constexpr std::uint32_t open_to_minor = 256;

bool has_fragments(const Series& series) {
    return series.open.count != 0 || series.open.computation != 0 || series.open.call != 0;
}

// With an odd number, the last stays as it is.
template <typename Item>
void merge_pairs(std::span<Item> items) {
    for (std::size_t index = 0; index < items.size(); index += 2) {
        items[index / 2] = items[index];
        if (index + 1 < items.size()) {
            items[index / 2].add(items[index + 1]);
        }
    }
    std::ranges::fill(items.last(items.size() / 2), Item{});
}

// The program may be killed at any point, and fathomd may be reading.
void publish(std::uint32_t& word, std::uint32_t value) {
    std::atomic_ref(word).store(value);
    std::atomic_thread_fence(std::memory_order_release);
}

} // namespace

TrackWriter::TrackWriter(Recording& recording, std::uint32_t track, double start)
    : recording_(recording), number_(track), track_(map_track(recording, track)) {
    if (track_ == nullptr) {
        return;
    }
    if (preload::reserve(reinterpret_cast<std::byte*>(track_), 0, offsetof(Track, intervals)) &&
        open_interval()) {
        track_->start = start;
        cells_ = reinterpret_cast<Cell*>(track_ + 1);
    } else {
        give_up();
    }
}

Series* TrackWriter::new_series(bool is_major) {
    const std::uint32_t used = std::atomic_ref(recording_.series_count).load();
    if (track_ == nullptr || (number_ != 0 && used >= max_series - kept_for_first_track) ||
        (!is_major && used >= open_to_minor) ||
        claim(recording_.series_count, max_series) >= max_series) {
        return nullptr;
    }
    if (!preload::reserve(track_->series.data(), series_count_, series_count_ + 1)) {
        give_up();
        return nullptr;
    }
    publish(track_->series_count, ++series_count_);
    return &track_->series[series_count_ - 1];
}

void TrackWriter::add(const Counters& counters) {
    if (track_ == nullptr) {
        return;
    }
    if (open_ >= counters_count_) {
        if (!preload::reserve(track_->counters.data(), counters_count_, open_ + 1)) {
            give_up();
            return;
        }
        counters_count_ = open_ + 1;
    }
    track_->counters[open_].add(counters);
}

void TrackWriter::advance(const Tally<Measure>& measured, double end, std::uint32_t cpu) {
    if (track_ == nullptr) {
        return;
    }
    Interval& interval = track_->intervals[open_];
    interval.add({end, measured, cpu});
    // Snapshots come a little early as often as a little late.
    if (interval.measured[Measure::wall] < length_ - shortest_interval / 2) {
        return;
    }
    if (!close_interval()) {
        give_up();
        return;
    }
    // A thread with very many series keeps them all, and pays with longer intervals.
    while (open_ == max_intervals || cell_count_ + max_series > cells_of_track(number_)) {
        halve();
    }
    if (!open_interval()) {
        give_up();
    }
}

bool TrackWriter::open_interval() {
    return preload::reserve(track_->intervals.data(), open_, open_ + 1);
}

bool TrackWriter::close_interval() {
    const std::uint32_t end =
        cell_count_ +
        std::ranges::count_if(std::span(track_->series).first(series_count_), has_fragments);
    if (end > cell_count_ && !preload::reserve(cells_, cell_count_, end)) {
        return false;
    }
    write_cells(end);
    track_->intervals[open_].cells_end = cell_count_;
    publish(track_->closed_count, ++open_);
    return true;
}

// Moves the open fragments of each series to the next cells, up to `end`.
void TrackWriter::write_cells(std::uint32_t end) {
    for (std::uint16_t index = 0; index < series_count_ && cell_count_ < end; ++index) {
        if (Series& series = track_->series[index]; has_fragments(series)) {
            cells_[cell_count_++] = {
                index, static_cast<std::uint16_t>(track_->halvings % Cell::generations),
                ShortSum(series.open.count), ShortSum(series.open.computation),
                ShortSum(series.open.call)};
            series.open = {};
        }
    }
}

// No interval is open, so the series can hold the sums of each pair on the way.
void TrackWriter::halve() {
    publish(track_->is_halving, 1);
    ++track_->halvings;
    const std::uint32_t old_count = std::exchange(cell_count_, 0);
    std::uint32_t read = 0;
    for (std::uint32_t first = 0; first < open_; first += 2) {
        const std::uint32_t end = track_->intervals[std::min(first + 1, open_ - 1)].cells_end;
        for (; read < std::min(end, old_count); ++read) {
            if (const Cell cell = cells_[read]; cell.series < series_count_) {
                add(track_->series[cell.series], cell.fragments());
            }
        }
        write_cells(read);
        track_->intervals[first].cells_end = cell_count_;
    }
    merge_pairs(std::span(track_->counters).first(std::min(open_, counters_count_)));
    merge_pairs(std::span(track_->intervals).first(open_));
    open_ = (open_ + 1) / 2;
    track_->closed_count = open_;
    publish(track_->is_halving, 0);
    // A program whose calls are far apart has had longer intervals all along.
    length_ = std::max(2 * length_, (track_->intervals[open_ - 1].end - track_->start) / open_);
}

// The track keeps its closed intervals. Series go on adding to the open one, which thus has to go.
void TrackWriter::give_up() {
    if (cells_ != nullptr) {
        track_->is_cut_short = 1;
    }
    track_ = nullptr;
    note_no_room();
}

} // namespace fathom::variance

// Adds one thread's sums to the mapped file, within its part of it.
#pragma once

#include "spank/variance/recording.hpp"

namespace fathom::variance {

// Takes one of `limit` places that threads share; `limit` or more if none is left.
inline std::uint32_t claim(std::uint32_t& count, std::uint32_t limit) {
    const std::uint32_t seen = __atomic_load_n(&count, __ATOMIC_RELAXED);
    return seen > limit ? seen : __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
}

class TrackWriter {
public:
    TrackWriter(Recording& recording, std::uint32_t track, double start);

    // Null if the file has no room for it. One that takes much time is major, and gets room
    // longest.
    Series* new_series(bool is_major);

    // These add to the open interval.
    static void add(Series& series, const Fragments& fragments) { series.open.add(fragments); }
    void add(const Counters& counters);

    // Adds a snapshot's worth, which ends at that time, and moves on if the interval is full.
    void advance(const Tally<Measure>& measured, double end, std::uint32_t cpu);

private:
    bool open_interval();
    bool close_interval();
    void write_cells(std::uint32_t end);
    void halve();
    void give_up();

    Recording& recording_;
    std::uint32_t number_;
    Track* track_; // null once the file system has had no room
    Cell* cells_ = nullptr;
    // The file has these too, but a child that libc never heard of may write there as well.
    std::uint32_t open_ = 0;
    std::uint32_t series_count_ = 0;
    std::uint32_t cell_count_ = 0;
    std::uint32_t counters_count_ = 0; // that have room
    double length_ = shortest_interval;
};

} // namespace fathom::variance

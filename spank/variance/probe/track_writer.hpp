// Adds one thread's sums to the mapped file, within its fixed size.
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
    void add(Series& series, const Fragments& fragments) const;
    void add(const Counters& counters) const;

    // Adds a snapshot's worth, which ends at that time, and moves on if the interval is full.
    void advance(const Tally<Measure>& measured, double end, std::uint32_t cpu);

private:
    void halve();

    Recording& recording_;
    std::uint32_t number_;
    Track& track_;
    std::uint32_t open_ = 0;
    double length_ = shortest_interval;
};

} // namespace fathom::variance

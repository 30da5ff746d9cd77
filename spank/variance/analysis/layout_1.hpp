// Version 1 of the probe's file, which releases 0.1 and 0.2 wrote. A step's folder may hold such
// files after an upgrade. They have one size, and their programs hold no lock on them.
#pragma once

#include "spank/variance/recording.hpp"

namespace fathom::variance::layout_1 {

inline constexpr std::uint64_t magic = 0x01'52'41'56'4d'48'54'46;
inline constexpr std::size_t file_size = 2'903'352;

struct Track {
    double start;
    std::uint32_t interval_count;
    std::uint32_t halvings;
    std::array<Interval, max_intervals> intervals; // without cells_end
};

struct Series {
    std::uint32_t owner;    // its track, counted from 1
    std::uint32_t halvings; // differs from the track's while the two are out of step
    Site from;
    Site to;
    std::uint32_t size_class;
    std::uint32_t work_class;
    std::uint32_t is_io;
    std::array<Fragments, max_intervals> intervals;
};

struct File {
    std::array<char, 52> header; // as in Recording, from magic to module_count
    std::array<Module, max_modules> modules;
    std::array<Counters, max_intervals> counters;
    std::array<Track, max_tracks> tracks;
    std::array<Series, max_series> series;
};

// A type that changes needs a copy here of what it was.
static_assert(sizeof(File) == file_size && sizeof(File::header) == offsetof(Recording, program));

} // namespace fathom::variance::layout_1

// The layout of the file that the probe maps for each process. Its size is fixed: when a thread has
// used all its intervals, neighbours are merged in pairs and later ones last twice as long.
#pragma once

#include "spank/variance/measures.hpp"

namespace fathom::variance {

// The names in a step's folder.
inline constexpr const char* recording_prefix = "variance.rank.";
inline constexpr const char* obstacle_prefix = "variance.obstacle.";
inline constexpr const char* site_names_file = "variance.sites";

inline constexpr std::uint64_t recording_magic = 0x01'52'41'56'4d'48'54'46; // "FTHMVAR", version 1
inline constexpr double shortest_interval = 0.05;                           // seconds
inline constexpr std::uint32_t max_intervals = 256;
inline constexpr std::uint32_t max_tracks = 48;
inline constexpr std::uint32_t max_series = 640;
inline constexpr std::uint32_t max_modules = 32;

// An interval ends with a call, so it holds whole fragments.
struct Interval {
    double end; // seconds since the epoch
    Tally<Measure> measured;
    std::uint32_t cpu;

    void add(const Interval& later) {
        end = later.end;
        measured.add(later.measured);
        cpu = later.cpu;
    }
};

// One thread.
struct Track {
    double start;
    std::uint32_t interval_count;
    std::uint32_t halvings;
    std::array<Interval, max_intervals> intervals;
};

// A program or library with call sites. Size and time tell it from a namesake outside a container.
struct Module {
    std::array<char, 496> path;
    std::int64_t size;
    std::int64_t modified;
};

struct Site {
    std::uint32_t module; // max_modules if unknown
    std::uint32_t offset;
};

struct Fragments {
    float count;
    float computation; // seconds before the call
    float call;        // seconds in it

    void add(const Fragments& more) {
        count += more.count;
        computation += more.computation;
        call += more.call;
    }
};

// One edge of a thread's state transition graph: the computation from one call to the next, and
// that next call. Its fragments agree in both call sites and in the sizes of both calls, and with
// hardware counters in their instruction count, so they are taken to have a fixed workload.
struct Series {
    std::uint32_t owner;    // its track, counted from 1
    std::uint32_t halvings; // differs from the track's while the two are out of step
    Site from;
    Site to;
    std::uint32_t size_class;
    std::uint32_t work_class; // 0 without an instruction count
    std::uint32_t is_io;
    std::array<Fragments, max_intervals> intervals;
};

struct Recording {
    std::uint64_t magic;
    std::uint32_t model;
    std::uint32_t rank;
    std::uint32_t world_size;
    std::uint32_t finished;
    std::uint32_t has_counters; // for the first track
    std::uint32_t allowed_cpus;
    std::uint32_t first_allowed_cpu;
    std::uint32_t last_allowed_cpu;
    // These count requests, so one above its limit means that something found no room.
    std::uint32_t track_count;
    std::uint32_t series_count;
    std::uint32_t module_count;
    std::array<Module, max_modules> modules;
    std::array<Counters, max_intervals> counters;
    std::array<Track, max_tracks> tracks;
    std::array<Series, max_series> series;
};

} // namespace fathom::variance

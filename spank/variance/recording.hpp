// The layout of the file that the probe maps for each process: a Recording, and a Track for each
// thread. Only the pages in use exist, and their number is bounded: when a thread has used all its
// intervals or cells, neighbours are merged in pairs and later ones last twice as long.
#pragma once

#include "spank/variance/measures.hpp"

#include <algorithm>
#include <bit>

namespace fathom::variance {

// The names in a step's folder.
inline constexpr const char* recording_prefix = "variance.rank.";
inline constexpr const char* site_names_file = "variance.sites";

inline constexpr std::uint64_t recording_magic = 0x02'52'41'56'4d'48'54'46; // "FTHMVAR", version 2
inline constexpr double shortest_interval = 0.05;                           // seconds
inline constexpr std::uint32_t max_intervals = 256;
inline constexpr std::uint32_t max_tracks = 48;
inline constexpr std::uint32_t max_series = 640; // of all tracks together
inline constexpr std::uint32_t max_modules = 32;

// An interval ends with a call, so it holds whole fragments.
struct Interval {
    double end; // seconds since the epoch
    Tally<Measure> measured;
    std::uint32_t cpu;
    std::uint32_t cells_end; // once it is closed; its cells follow those of the one before

    void add(const Interval& later) {
        end = later.end;
        measured.add(later.measured);
        cpu = later.cpu;
    }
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
    Site from;
    Site to;
    std::uint32_t size_class;
    std::uint32_t work_class; // 0 without an instruction count
    std::uint32_t is_io;
    Fragments open; // of the track's open interval
};

// A sum from 2^-24 to 2^40 in 16 bits, exact to 0.05%: part of a float's exponent and fraction.
class ShortSum {
public:
    explicit ShortSum(float sum)
        : bits_(
              (std::clamp((std::bit_cast<std::uint32_t>(sum > 0 ? sum : 0) + half_step) >> dropped,
                          zero, zero + UINT16_MAX) -
               zero)) {}

    [[nodiscard]] float value() const {
        return bits_ != 0 ? std::bit_cast<float>((bits_ + zero) << dropped) : 0;
    }

private:
    static constexpr int dropped = 13;
    static constexpr std::uint32_t half_step = 1U << (dropped - 1);
    static constexpr std::uint32_t zero = std::bit_cast<std::uint32_t>(0x1p-24F) >> dropped;

    std::uint16_t bits_;
};

// The fragments of one series in a closed interval. There is none where it had no fragments.
struct Cell {
    static constexpr std::uint32_t generations = 64;

    std::uint16_t series : 10;
    std::uint16_t generation : 6; // the track's halvings, by which a reader sees a torn copy
    ShortSum count;
    ShortSum computation;
    ShortSum call;

    [[nodiscard]] Fragments fragments() const {
        return {count.value(), computation.value(), call.value()};
    }
};

// One thread. Its cells follow, up to the end of its part of the file.
struct Track {
    double start;
    std::uint32_t closed_count; // the next interval is open, and in use if it has an end
    std::uint32_t series_count;
    std::uint32_t halvings;
    std::uint32_t is_halving;
    std::uint32_t is_cut_short; // so that only the closed intervals hold
    std::array<Interval, max_intervals> intervals;
    std::array<Counters, max_intervals> counters;
    std::array<Series, max_series> series;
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
    std::array<char, 64> program;
    std::uint32_t met_filter; // of seccomp, which ended the recording
    std::array<Module, max_modules> modules;
};

// The first part of the file holds the Recording and the first track, and so bounds the memory of a
// rank with one thread. The parts are whole pages on any processor.
inline constexpr std::size_t first_part_size = std::size_t{640} << 10;
inline constexpr std::size_t further_part_size = std::size_t{192} << 10;

constexpr std::size_t end_of_track(std::uint32_t track) {
    return first_part_size + track * further_part_size;
}

constexpr std::size_t offset_of_track(std::uint32_t track) {
    return track == 0 ? sizeof(Recording) : end_of_track(track - 1);
}

constexpr std::uint32_t cells_of_track(std::uint32_t track) {
    return (end_of_track(track) - offset_of_track(track) - sizeof(Track)) / sizeof(Cell);
}

inline constexpr std::size_t largest_recording = end_of_track(max_tracks - 1);

} // namespace fathom::variance

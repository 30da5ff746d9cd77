// Reads a file of the probe, which the job may have filled with anything.
#pragma once

#include "common/error.hpp"
#include "spank/variance/recording.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace fathom::variance {

// Releases 0.1 and 0.2 left no program's name.
inline constexpr std::string_view unnamed_program = "unnamed";

struct TimeSeries : Series {
    std::vector<Fragments> intervals;
};

struct Thread {
    double start = 0;
    std::vector<Interval> intervals;
    std::vector<Counters> counters; // for each interval, or empty
    std::vector<TimeSeries> series;
};

struct Program : Recording {
    std::vector<Thread> threads;
};

// In the result every sum is finite and not negative, intervals follow one another, and texts end.
// A thread that was caught while merging intervals has none, and a file that was caught while being
// set up has no thread.
Result<Program> read_recording(std::string_view bytes);

// Null for an unknown site.
const Module* module_of(const Recording& recording, Site site);

// "liblammps.so.0+0x4a21f0", which is the same in every process. Empty for an unknown site.
std::string address_of(const Recording& recording, Site site);
std::string address_of(std::string_view path, std::uint32_t offset);

} // namespace fathom::variance

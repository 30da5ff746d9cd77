// What the probe asks of the library that reads hardware counters. That library is apart, and is
// loaded only where it can count, because PAPI adds a millisecond to every start of a program.
#pragma once

#include "spank/variance/measures.hpp"

namespace fathom::variance {

inline constexpr const char* counters_library = "variance_counters.so";
inline constexpr const char* counters_entry = "fathom_open_counters";

// Replaces the built-in events: "instructions=EVENT,cycles=EVENT,backend=EVENT,...", or "off".
inline constexpr const char* events_variable = "FATHOM_VARIANCE_EVENTS";

// All for the thread that opened it.
struct CounterSource {
    void (*begin_fragment)();
    std::uint64_t (*end_fragment)(); // returns its instructions
    Counters (*end_period)();        // returns the sums since the last, and chooses the next stage
};

// The type of counters_entry. Null if nothing can be counted.
using OpenCounters = const CounterSource* (*)();

} // namespace fathom::variance

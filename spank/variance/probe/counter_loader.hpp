// Hardware counters for one thread of a process, where its task was given a plan for them.
#pragma once

#include "spank/variance/measures.hpp"

namespace fathom::variance {

// All for the thread that loaded it. None takes a lock or can be cancelled; each may change errno.
struct CounterSource {
    void (*begin_fragment)();
    std::uint64_t (*end_fragment)(); // returns its instructions
    Counters (*end_period)();        // returns the sums since the last, and chooses the next stage
};

// For the calling thread, once in a process; null if the operating system's signals have to do.
const CounterSource* load_counters();

} // namespace fathom::variance

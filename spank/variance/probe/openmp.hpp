// Parallel regions and barriers of programs built with GCC. A thread computes while it runs a
// region's body, and waits from the body's end to the start of the next.
#pragma once

#include "spank/variance/probe/lifecycle.hpp"
#include "spank/variance/probe/wrappers.hpp"

namespace fathom::variance {

struct Region {
    Word body;
    Word data;
};

// What the runtime runs on each thread, in place of the region's body.
void run_region(const Region* region);

// A wait whose end is seen in another call than its start.
void begin_waiting(const void* site);
void end_waiting();

// The runtime's function for the code at `caller`.
void* openmp_function(const char* name, const void* caller);

template <typename... Words>
Word openmp_region(const char* name, const void* site, Word body, Word data, Words... rest) {
    // The body tells whose region it is even if the call was a jump.
    void* next = openmp_function(name, reinterpret_cast<void*>(body));
    const Region region{body, data};
    begin_waiting(site);
    call(next, &run_region, &region, rest...);
    end_waiting();
    return 0;
}

Word openmp_barrier(const char* name, const void* site, Word);

} // namespace fathom::variance

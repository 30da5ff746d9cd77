// Stands in for an x86 core with counters: hardware events open, and rdpmc reads what is set here.
#pragma once

#include <cstdint>

namespace fathom::variance {

void simulate_core();

// Every open hardware event counts this many.
void count_on_core(std::uint64_t events);

// Other events have had the counters for a while, and may still have them.
void displace_from_core(bool still);

} // namespace fathom::variance

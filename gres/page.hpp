// A job's page: a file that all its processes on a node map, to keep their common accounts. Each
// job has its own, and the broker shares out nothing by it, so rubbish there harms that job alone.
#pragma once

#include "gres/board.hpp"

#include <array>
#include <cstdint>

namespace fathom::vfpga {

struct Page {
    // From slurmstepd: the slots of all the job's steps so far.
    Slots slots = 0;

    // Nanoseconds; the instants are on the monotonic clock.
    std::int64_t busy = 0;
    std::int64_t waited = 0;
    std::int64_t borrowed = 0;
    std::int64_t busy_until = 0;  // so that time when two processes were busy counts once
    std::int64_t spent_until = 0; // the job has used up its share of all the time before this

    std::uint64_t memory_quota = 0;
    std::uint64_t peak_memory = 0;
    std::uint64_t refused_allocations = 0;
    std::uint64_t reloads = 0;
    std::uint64_t processes = 0; // that have opened the board through the layer

    // The memory of one process each. A process locks its seat's byte of the file while it lives.
    std::uint64_t seats_used = 0;
    std::array<std::uint64_t, 500> seats{};
};

static_assert(sizeof(Page) == 4096);

} // namespace fathom::vfpga

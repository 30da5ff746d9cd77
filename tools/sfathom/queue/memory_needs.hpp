// How much memory the user's jobs like a pending one have needed, from sacct.
#pragma once

#include "common/error.hpp"
#include "common/record/record.hpp"

namespace fathom::queue {

// The most of any, in bytes.
struct MemoryNeeds {
    std::uint32_t ended = 0;
    std::uint64_t each_node = 0;
    std::uint64_t each_cpu = 0;
};

// Fails if one of them ran out of memory or was not measured: it needed who knows how much.
Result<MemoryNeeds> memory_needs_of_likes(const JobFacts& job);

} // namespace fathom::queue

// The --shmem-contexts section of a step's record: what was used, and why.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fathom {

struct ShmemUse {
    std::string implementation; // "Open MPI 4.1.4"; empty if no task called OpenSHMEM
    std::uint32_t pes = 0;
    std::uint32_t contexts = 0; // the most that one PE used
    std::uint32_t threads = 0;  // the most that communicated in one PE
    std::string direct;         // off, heap or all: what was in effect
    std::uint64_t heap_bytes = 0;
    std::uint64_t direct_operations = 0; // these two are summed over PEs
    std::uint64_t network_operations = 0;
    std::vector<std::string> notes; // why a feature was on or off
    std::vector<std::string> advice;
};

} // namespace fathom

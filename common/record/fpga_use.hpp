// The virtual FPGA section of a job's record: its use of one board.
#pragma once

#include "common/time.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fathom {

struct FpgaUse {
    std::string node;
    std::string board;
    std::string mode;
    std::uint32_t slots = 0;
    std::uint32_t board_slots = 0;
    RealSeconds held{}; // how long the job had the slots
    RealSeconds busy{};
    RealSeconds waited{};
    RealSeconds borrowed{}; // busy time beyond the job's share
    std::uint64_t peak_memory_bytes = 0;
    std::uint64_t memory_quota_bytes = 0;
    std::uint32_t reloads = 0;
    std::optional<double> energy_joules;
    bool bypassed = false; // it opened the device around the OpenCL layer
    std::vector<std::string> advice;
};

} // namespace fathom

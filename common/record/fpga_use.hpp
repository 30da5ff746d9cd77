// The virtual FPGA section of a job's record: its use of one board.
#pragma once

#include "common/time.hpp"

#include <algorithm>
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

// A job leaves its board whenever it has no step on the node. This adds up its stays.
inline void add_use(FpgaUse& total, const FpgaUse& more) {
    total.slots = std::max(total.slots, more.slots);
    total.held += more.held;
    total.busy += more.busy;
    total.waited += more.waited;
    total.borrowed += more.borrowed;
    total.peak_memory_bytes = std::max(total.peak_memory_bytes, more.peak_memory_bytes);
    total.memory_quota_bytes = std::max(total.memory_quota_bytes, more.memory_quota_bytes);
    total.reloads += more.reloads;
    if (more.energy_joules) {
        total.energy_joules = total.energy_joules.value_or(0) + *more.energy_joules;
    }
    total.bypassed = total.bypassed || more.bypassed;
    for (const std::string& advice : more.advice) {
        if (std::ranges::find(total.advice, advice) == total.advice.end()) {
            total.advice.push_back(advice);
        }
    }
}

} // namespace fathom

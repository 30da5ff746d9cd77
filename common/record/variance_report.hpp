// The --variance section of a step's record: where time was lost, by whom and why.
#pragma once

#include "common/time.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace fathom {

enum class Activity : std::uint8_t { computation, communication, io };

// Normalised performance over ranks and time. A row covers `ranks_per_row` neighbouring ranks and
// shows the slowest of them.
struct HeatMap {
    static constexpr std::uint8_t full_speed = 250;
    static constexpr std::uint8_t no_data = 255;

    Activity activity{};
    std::uint32_t ranks_per_row = 1;
    std::uint32_t columns = 0;
    RealSeconds column_width{};
    std::vector<std::uint8_t> cells; // row after row, from 0 to full_speed
};

struct SlowRegion {
    Activity activity{};
    std::uint32_t first_rank = 0;
    std::uint32_t last_rank = 0;
    RealSeconds begin{}; // since the step's first rank started
    RealSeconds end{};
    RealSeconds lost{}; // summed over ranks, with the waiting that it caused
    std::string cause;
    std::string evidence; // "off the CPU for 93% of the excess"
    std::uint32_t culprit_rank = 0;
    std::string node;
    std::string place;     // "socket 0, core 3"
    std::string call_site; // "compute_forces (pair.cpp:120)"
};

struct NodeLoss {
    std::string node;
    RealSeconds observed{}; // summed over the node's ranks
    RealSeconds lost{};     // charged to the node's ranks
};

struct VarianceReport {
    std::string not_profiled; // the reason; empty for a step that was profiled
    bool partial = false;     // still running, killed, or without some node's profile
    std::string tier;         // which signals the diagnosis had
    std::uint32_t ranks = 0;
    RealSeconds observed{}; // these three are summed over ranks
    RealSeconds covered{};
    RealSeconds lost{};
    std::string cause; // as VarCause prints it
    std::optional<std::uint32_t> culprit_rank;
    std::string culprit_node;
    std::vector<NodeLoss> nodes;
    std::vector<SlowRegion> regions; // the costliest first
    std::vector<HeatMap> heat_maps;
    std::vector<std::string> advice;
};

} // namespace fathom

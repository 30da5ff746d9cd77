// The profiles of all of a step's nodes, on one grid of ranks and columns.
#pragma once

#include "spank/variance/analysis/profile.hpp"

#include <span>

namespace fathom::variance {

// One process. Several have the same rank if a script ran several programs.
struct Row {
    const NodeProfile* node = nullptr;
    Timeline timeline;
    std::size_t offset = 0; // the job's column of the first period
    Period total;
    float usually_asleep = 0; // as a share of its time

    // How much slower than its peers it is throughout, as a share of its time, without any sign
    // that the machine is at fault.
    float imbalance = 0;
    // Whether a comparison with its peers has added to the excess of all its periods.
    bool slow_throughout = false;
};

struct Job {
    std::vector<NodeProfile> nodes; // their timelines have moved to the rows
    std::vector<Row> rows;          // in the order of ranks
    std::string problem;            // with a profile that could not be read
    std::size_t columns = 0;
    double width = 0;  // of a column, in seconds
    double origin = 0; // seconds from the first rank's start to column 0; not positive
    std::uint32_t ranks = 0;
    bool has_all_nodes = false;
    bool has_all_ranks = false;

    // One second of a typical rank: the median of each measure.
    Period typical;
    Counters typical_counters;
};

Job assemble(std::span<const std::string> node_profiles);

} // namespace fathom::variance

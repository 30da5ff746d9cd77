// Compares a thread's fragments with the baseline of their fixed-workload cluster.
#pragma once

#include "spank/variance/analysis/profile.hpp"
#include "spank/variance/analysis/recording_reader.hpp"

#include <functional>

namespace fathom::variance {

// Gives the index, among the node's sites, of a series' computation or else of its call.
using SiteIndex = std::function<std::uint16_t(const Series&, bool computation)>;

struct JudgedThread {
    std::vector<Period> periods; // one for each interval
    std::vector<Workload> workloads;
};

JudgedThread judge_thread(const Program& recording, std::uint32_t track,
                          const SiteIndex& site_index);

} // namespace fathom::variance

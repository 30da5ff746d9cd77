// The store's index: which segments hold which job ids. Only admins can read it. Everybody else
// gets its outline, which names the segments of each ten thousand ids, and looks in those.
#pragma once

#include "common/store/store.hpp"

#include <set>
#include <span>

namespace fathom {

// Asks for runs by their own job id, or by that of their array or heterogeneous job.
struct WantedIds {
    std::set<std::uint32_t> ids;
    bool families = true;
};

// The id of the job's array or heterogeneous job, or 0.
std::uint32_t family_of(const JobFacts& job);

// The names of the segments that may hold any of these jobs.
Result<std::set<std::string>> segments_with(const Store& store, const WantedIds& wanted,
                                            const Warn& warn);

// These expect the store's lock to be held.
Status add_to_index(const Store& store, const std::string& segment,
                    std::span<const JobRecord> records);
// Drops what the index says of segments that are gone.
Status prune_index(const Store& store, const Warn& warn);
// For a store that is being adopted, whose index may be open to users and have no outline.
Status close_index(const Store& store);

} // namespace fathom

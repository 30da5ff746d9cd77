// Turns the pieces in the store's `incoming` folder into records. It keeps nothing between calls
// and removes pieces last, so it can be killed at any point and another host can take over.
#pragma once

#include "common/record/piece.hpp"
#include "common/store/store.hpp"

#include <span>

namespace fathom {

struct Merger {
    Store store;
    // Fills in the step's variance and shmem sections from the profiles that have arrived.
    std::function<void(StepRecord&, const StepOnNode&, std::span<const NodeProfile>)> analyse;
    // Hears of each record that has changed, once it is in the store. May be empty.
    std::function<void(const JobRecord&)> changed;
    Warn warn;

    // Says whether there was anything to merge.
    [[nodiscard]] Result<bool> merge_incoming(Timestamp time) const;

    // Shelves the runs that have settled since their last piece, gives deferred pieces another try,
    // and clears away leftovers.
    [[nodiscard]] Status sweep(Timestamp time) const;
};

} // namespace fathom

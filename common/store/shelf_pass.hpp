// One pass of the merger over one file of a user's open runs.
#pragma once

#include "common/store/merger.hpp"

namespace fathom {

// Merges the pieces, which all belong to that file, and shelves the runs that have settled by
// `time`. It expects the store's lock to be held.
Status merge_into_shelf(const Merger& merger, uid_t user, std::uint32_t part,
                        std::span<const Piece> pieces, Timestamp time);

} // namespace fathom

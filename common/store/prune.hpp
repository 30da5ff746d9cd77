// Removes old records from the store.
#pragma once

#include "common/store/store.hpp"

namespace fathom {

// Gives the number of runs that ended before the time. With `dry_run` it only counts them.
Result<std::size_t> prune(const Store& store, Timestamp before, bool dry_run, const Warn& warn);

} // namespace fathom

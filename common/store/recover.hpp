// Brings in what lies in a second store, such as one that was written beneath the mount point.
#pragma once

#include "common/store/store.hpp"

namespace fathom {

struct Recovered {
    std::size_t records = 0;
    std::size_t pieces = 0; // that were never merged there
};

// Delivers it all as pieces, so a run that each store knows a part of becomes one record, and doing
// it twice changes nothing. `stray` is only read.
Result<Recovered> recover(const Store& stray, const Store& own, const Warn& warn);

} // namespace fathom

// Replaces the names in a snapshot, so that its replay gives the same figures.
#pragma once

#include "tools/sfathom/export/snapshot.hpp"

namespace fathom::snapshot {

void anonymize(Snapshot& snapshot);

} // namespace fathom::snapshot

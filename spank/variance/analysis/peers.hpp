// Finds ranks that are slow throughout, which their own baselines cannot show.
#pragma once

#include "spank/variance/analysis/job.hpp"

namespace fathom::variance {

// Where a rank is slower than its peers and something shows that its work is not simply greater,
// adds the difference to the excess of its periods. Otherwise notes it as the row's imbalance.
void compare_with_peers(Job& job);

} // namespace fathom::variance

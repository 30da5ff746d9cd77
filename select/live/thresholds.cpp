// Keeps lifts from earning a job what the site gives only from some priority on.
#include "select/live/thresholds.hpp"

#include <algorithm>
#include <set>

namespace fathom::live {

std::vector<Lift>
below_thresholds(std::span<const Lift> lifts,
                 const std::function<std::uint32_t(std::uint32_t job_id)>& threshold_of) {
    std::vector<Lift> kept(lifts.begin(), lifts.end());
    std::ranges::stable_sort(kept, std::greater(), &Lift::priority);
    std::set<std::uint32_t> lowered;
    for (Lift& lift : kept) {
        const std::uint32_t threshold = threshold_of(lift.job_id);
        std::uint32_t most = lift.stock < threshold ? threshold - 1 : UINT32_MAX;
        if (const auto ahead = lowered.lower_bound(lift.stock); ahead != lowered.end()) {
            most = std::min(most, std::max(*ahead - 1, lift.stock));
        }
        if (most < lift.priority) {
            lift.priority = most;
            lowered.insert(most);
        }
    }
    return kept;
}

} // namespace fathom::live

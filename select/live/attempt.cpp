// What the planner remembers of a pending job from one pass to the next.
#include "select/live/attempt.hpp"

#include <algorithm>
#include <utility>

namespace fathom::live {
namespace {

// After this a misfit is tried again even if no job has ended: a node may have come back.
constexpr Seconds longest_pause{64};

// Slurm dates its attempts to the second, so only one in a later second is surely after the lift.
constexpr Seconds until_surely_tried{2};

} // namespace

void Clock::advance(const View& view) {
    is_first_view = now == Timestamp();
    now = view.now;
    last_end = view.ended.jobs.empty() && view.gone.empty() ? last_end : now;
    // An epilog that the last view told of may have lasted until just now.
    if (std::exchange(was_releasing, view.releasing) || view.releasing) {
        last_release = now;
    }
}

void Attempt::observe(std::span<const JobView> entries, const Clock& clock) {
    const JobView& job = entries.front();
    const bool is_obstructed =
        std::ranges::none_of(entries, [](const JobView& entry) { return entry.obstacle.empty(); });
    if (job.eligible != eligible_) {
        eligible_ = job.eligible;
        // After a restart, none of the past of an obstructed job is known to count.
        const bool is_unknown = is_obstructed && clock.is_first_view && eligible_ < clock.now;
        obstructed_ = is_unknown ? clock.now - eligible_ : Seconds::zero();
    } else if (was_obstructed_) {
        obstructed_ += std::max(clock.now - std::max(seen_, eligible_), Seconds::zero());
    }
    was_obstructed_ = is_obstructed;
    seen_ = clock.now;

    // Only the backfill scheduler starts a heterogeneous job, and it takes its time.
    if (chosen_in_ != 0 && chosen_in_ == clock.decisions && job.refused && job.het_id == 0 &&
        job.evaluated > std::max(chosen_since_, clock.last_release)) {
        refused_ = clock.now;
        pause_ = std::clamp(pause_ * 2, Seconds(1), longest_pause);
        chosen_in_ = 0;
    }
}

bool Attempt::is_misfit(const Clock& clock) const {
    return pause_ > Seconds::zero() &&
           clock.now - refused_ < (clock.last_end > refused_ ? pause_ : longest_pause);
}

bool Attempt::choose(const Clock& clock) {
    if (chosen_in_ == 0 || chosen_in_ + 1 < clock.decisions) {
        chosen_since_ = clock.now;
    }
    chosen_in_ = clock.decisions;
    return clock.now - std::max(chosen_since_, clock.last_release) <= until_surely_tried;
}

} // namespace fathom::live

// What the planner remembers of pending jobs from one pass to the next.
#include "select/live/attempts.hpp"

#include <algorithm>
#include <utility>

namespace fathom::live {
namespace {

// After this a misfit is tried again even if no job has ended: a node may have come back.
constexpr Seconds longest_pause{64};

// Slurm dates its attempts to the second, so only one in a later second is surely after the lift.
constexpr Seconds until_surely_tried{2};

} // namespace

void Attempts::note_obstacle(const JobView& job, bool is_first_pass) {
    auto known = obstructed_.find(job.id);
    if (known == obstructed_.end()) {
        if (job.obstacle.empty() || job.eligible >= now_) {
            return;
        }
        // After a restart, none of the past of an obstructed job is known to count.
        const Seconds past = is_first_pass ? now_ - job.eligible : Seconds::zero();
        known = obstructed_.emplace(job.id, Obstructed{job.eligible, past, now_}).first;
    }
    Obstructed& obstructed = known->second;
    if (obstructed.eligible != job.eligible) {
        obstructed = {.eligible = job.eligible};
    } else if (!job.obstacle.empty()) {
        obstructed.time += now_ - obstructed.seen;
    }
    obstructed.seen = now_;
}

void Attempts::note_refusal(const JobView& job) {
    const auto chosen = chosen_.find(job.id);
    // Only the backfill scheduler starts a heterogeneous job, and it takes its time.
    if (chosen != chosen_.end() && job.refused && job.het_id == 0 &&
        job.evaluated > std::max(chosen->second, last_release_)) {
        Refusal& refusal = refusals_[job.id];
        refusal = {.current = true,
                   .when = now_,
                   .pause = std::clamp(refusal.pause * 2, Seconds(1), longest_pause)};
        chosen_.erase(chosen);
    }
    if (const auto known = refusals_.find(job.id); known != refusals_.end()) {
        Refusal& refusal = known->second;
        const Seconds pause = last_end_ > refusal.when ? refusal.pause : longest_pause;
        refusal.current = refusal.current && now_ - refusal.when < pause;
        refusal.seen = now_;
    }
}

void Attempts::observe(const View& view) {
    const bool is_first = now_ == Timestamp();
    now_ = view.now;
    last_end_ = view.ended.jobs.empty() ? last_end_ : now_;
    // An epilog that the last pass saw may have lasted until just now.
    if (std::exchange(was_releasing_, view.releasing) || view.releasing) {
        last_release_ = now_;
    }
    for (const JobView& job : view.pending.jobs) {
        note_obstacle(job, is_first);
        note_refusal(job);
    }
    const auto is_gone = [&](const auto& entry) { return entry.second.seen != now_; };
    std::erase_if(obstructed_, is_gone);
    std::erase_if(refusals_, is_gone);
}

Timestamp Attempts::eligible_since(const JobView& job) const {
    const auto known = obstructed_.find(job.id);
    const Seconds obstructed = known != obstructed_.end() ? known->second.time : Seconds::zero();
    return std::min(job.eligible + obstructed, now_);
}

bool Attempts::is_misfit(std::uint32_t job_id) const {
    const auto known = refusals_.find(job_id);
    return known != refusals_.end() && known->second.current;
}

bool Attempts::choose(std::span<const JobView* const> jobs) {
    std::unordered_map<std::uint32_t, Timestamp> chosen;
    bool untried = false;
    for (const JobView* job : jobs) {
        const auto known = chosen_.find(job->id);
        const Timestamp since = known != chosen_.end() ? known->second : now_;
        chosen.emplace(job->id, since);
        untried = untried || now_ - std::max(since, last_release_) <= until_surely_tried;
    }
    chosen_ = std::move(chosen);
    return untried;
}

} // namespace fathom::live

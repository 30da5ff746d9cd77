// What the site's priorities have settled, and what they leave for a policy to choose.
#include "select/live/precedence.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

// Slurm gives the two numbers above this one other meanings.
constexpr std::uint32_t highest_priority = UINT32_MAX - 2;

// A staged burst buffer is taken already, so its job should be among the first to use it.
constexpr float staged_handicap = -5;

double factor_of(const JobView& job, std::size_t factor) {
    if (factor < Standing::count) {
        return job.standing.parts[factor];
    }
    return job.prey == 0 ? 1 : 0;
}

} // namespace

std::int32_t Precedence::Stairs::depth_for(double value) const {
    const auto level = std::ranges::lower_bound(steps_, value, std::greater(), &Step::value);
    return level == steps_.begin() ? 0 : std::prev(level)->depth + 1;
}

void Precedence::Stairs::add(double value, std::int32_t depth) {
    const auto lower = std::ranges::upper_bound(steps_, value, std::greater(), &Step::value);
    if (lower != steps_.begin() && std::prev(lower)->depth >= depth) {
        return;
    }
    const auto first = std::ranges::lower_bound(steps_, value, std::greater(), &Step::value);
    const auto deeper = std::ranges::upper_bound(lower, steps_.end(), depth, {}, &Step::depth);
    steps_.insert(steps_.erase(first, deeper), {value, depth});
}

// Ends a run of jobs of one standing. Returns the least depth for the run that follows.
std::int32_t Precedence::change_standing(const JobView& from, std::int32_t deepest,
                                         const JobView& to) {
    std::int32_t least = 0;
    for (std::size_t factor = 0; factor < stairs_.size(); ++factor) {
        stairs_[factor].add(factor_of(from, factor), deepest);
        least = std::max(least, stairs_[factor].depth_for(factor_of(to, factor)));
    }
    return least;
}

void Precedence::settle_domain(std::span<Candidate> all, std::uint32_t first, std::uint32_t end,
                               const View& view) {
    contest_.begin_line();
    std::ranges::for_each(stairs_, &Stairs::clear);

    std::int32_t deepest = -1;
    std::int32_t band_depth = 0;
    std::int32_t run_depth = 0;
    std::int32_t deepest_of_run = 0;
    for (std::uint32_t index = first; index < end; ++index) {
        Candidate& candidate = all[index];
        const JobView& job = candidate.entry->view;
        const Candidate& last = all[index > first ? index - 1 : index];
        const JobView& last_job = last.entry->view;
        const bool comparable =
            index > first && (last.entry->rank ^ candidate.entry->rank) >> 32U == 0;
        const bool opens_band = !comparable || last.pinned || candidate.pinned;
        if (opens_band) {
            const std::uint32_t below = comparable ? last_job.priority - 1 : highest_priority;
            bands_.push_back({index, index, job.priority, candidate.pinned ? job.priority : below});
            band_depth = deepest + 1;
        }
        ++bands_.back().end;

        const bool opens_run =
            job.standing != last_job.standing || (job.prey == 0) != (last_job.prey == 0);
        if (opens_run) {
            run_depth = change_standing(last_job, std::exchange(deepest_of_run, 0), job);
        }
        const bool is_as_last = !opens_band && !opens_run && job.share == last_job.share;
        const std::int32_t depth =
            is_as_last ? -last.tier : contest_.place(job.share, std::max(band_depth, run_depth));
        deepest_of_run = std::max(deepest_of_run, depth);
        deepest = std::max(deepest, depth);
        // Else a job that yields to one that is stuck would be passed by all later ones for ever.
        if (!candidate.is_obstructed && candidate.entry->job.eligible <= overdue_since_) {
            band_depth = depth;
        }

        candidate.tier = -depth;
        candidate.entry->job.tier = -depth;
        candidate.entry->job.handicap =
            static_cast<float>(view.share_weight) * contest_.handicap_of(job.share) +
            (job.holds_buffer ? staged_handicap : 0);
    }
}

void Precedence::settle(std::span<Candidate> candidates, const View& view, RealSeconds max_wait) {
    overdue_since_ = view.now - std::chrono::ceil<Seconds>(max_wait);
    contest_.begin(view);
    for (const Candidate& candidate : candidates) {
        if (!candidate.is_obstructed) {
            contest_.enter(candidate.entry->view.share, candidate.entry->size);
        }
    }
    contest_.settle();
    for (const Candidate& candidate : candidates) {
        if (candidate.is_obstructed) {
            contest_.stand_by(candidate.entry->view.share);
        }
    }
    bands_.clear();
    for (auto first = candidates.begin(); first != candidates.end();) {
        const auto end = std::ranges::upper_bound(first, candidates.end(), first->domain, {},
                                                  &Candidate::domain);
        settle_domain(candidates, first - candidates.begin(), end - candidates.begin(), view);
        first = end;
    }
}

} // namespace fathom::live

// What the site's priorities have settled, and what they leave for a policy to choose.
#include "select/live/precedence.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace fathom::live {
namespace {

// Slurm gives the two numbers above this one other meanings.
constexpr std::uint32_t highest_priority = UINT32_MAX - 2;

// How far the walk through one domain's jobs has come.
struct Walk {
    const Candidate* last = nullptr;
    std::int32_t next_tier = 0;
    std::unordered_map<std::int64_t, std::int32_t> tiers; // of the current band, by standing
};

double best_share_of_the_underserved(std::span<const Candidate> candidates) {
    double best = 0;
    for (const Candidate& candidate : candidates) {
        if (!candidate.job->over_share) {
            best = std::max(best, candidate.job->fair_share);
        }
    }
    return best;
}

} // namespace

std::vector<Band> settle_precedence(std::vector<Candidate>& candidates, const View& view,
                                    std::size_t domain_count) {
    const auto partition_tier = [&](const Candidate& candidate) -> std::int32_t {
        return view.partitions[candidate.job->partition].tier;
    };
    std::ranges::sort(candidates, {}, [&](const Candidate& candidate) {
        const JobView& job = *candidate.job;
        return std::tuple(-partition_tier(candidate), -std::int64_t{job.priority}, job.submit,
                          job.id);
    });

    const double underserved = best_share_of_the_underserved(candidates);
    std::vector<Band> bands;
    std::vector<Walk> walks(domain_count);
    for (Candidate& candidate : candidates) {
        const JobView& job = *candidate.job;
        Walk& walk = walks[candidate.domain];
        const Candidate* last = std::exchange(walk.last, &candidate);
        const bool comparable =
            last != nullptr && partition_tier(*last) == partition_tier(candidate);
        if (comparable && !last->pinned && !candidate.pinned) {
            candidate.band = last->band;
        } else {
            const std::uint32_t below = comparable ? last->job->priority - 1 : highest_priority;
            candidate.band = static_cast<std::uint32_t>(bands.size());
            bands.push_back({job.priority, candidate.pinned ? job.priority : below});
            walk.tiers.clear();
        }
        const double standing = job.standing + (job.over_share ? job.fair_share : underserved);
        const auto [tier, is_new] = walk.tiers.try_emplace(std::llround(standing), walk.next_tier);
        walk.next_tier -= is_new ? 1 : 0;
        candidate.tier = tier->second;
    }
    return bands;
}

} // namespace fathom::live

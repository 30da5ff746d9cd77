// What the site's priorities have settled, and what they leave for a policy to choose.
//
// A job may not delay one that Slurm ranks above it and that is ahead by any part of its standing,
// or within a share that this job is over. Its tier is below the tiers of all such jobs, and as
// high as that allows. docs/rules.md has the rules.
#pragma once

#include "select/live/contest.hpp"
#include "select/live/known_jobs.hpp"

namespace fathom::live {

// What Slurm orders as one: a job, an array's rest, or a component of a heterogeneous job. One that
// is obstructed has its place too, since a job's end may let it start before the next pass.
struct Candidate {
    Entry* entry = nullptr;
    std::uint32_t domain = 0;
    std::int32_t tier = 0;
    bool pinned = false;
    bool is_planned = true; // false: it only keeps a place, and the policy does not see it
    bool is_obstructed = false;
};

// Neighbours among the candidates that may change places. A pinned job or another PriorityTier ends
// a band, and nothing is lifted out of its own.
struct Band {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    std::uint32_t best = 0;    // the highest stock priority in it
    std::uint32_t ceiling = 0; // the highest that a lift may give
};

class Precedence {
public:
    // The candidates come domain by domain, each in Slurm's order. Gives them their tiers, and
    // their jobs their tiers and handicaps.
    void settle(std::span<Candidate> candidates, const View& view, RealSeconds max_wait);

    [[nodiscard]] std::span<const Band> bands() const { return bands_; }

private:
    // For one factor: how deep a job must lie, given the jobs so far that are ahead by it.
    class Stairs {
    public:
        void clear() { steps_.clear(); }
        void add(double value, std::int32_t depth);
        [[nodiscard]] std::int32_t depth_for(double value) const;

    private:
        struct Step {
            double value = 0;
            std::int32_t depth = 0;
        };
        std::vector<Step> steps_; // values fall as depths rise
    };

    void settle_domain(std::span<Candidate> all, std::uint32_t first, std::uint32_t end,
                       const View& view);
    std::int32_t change_standing(const JobView& from, std::int32_t deepest, const JobView& to);

    Timestamp overdue_since_; // a job that has been eligible since then
    Contest contest_;
    std::array<Stairs, Standing::count + 1> stairs_; // the last: not to be preemptible
    std::vector<Band> bands_;
};

} // namespace fathom::live

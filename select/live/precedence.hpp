// What the site's priorities have settled, and what they leave for a policy to choose.
//
// Fathom stands in for the age and size factors of a priority, and for nothing else. Jobs that are
// equal in all other factors form a tier, and tiers go in the order of their best stock priority.
// Associations within their fair share count as equal; those over it keep Slurm's ranking.
#pragma once

#include "select/live/view.hpp"
#include "select/policy.hpp"

namespace fathom::live {

// What Slurm would let start, and orders as one: a job, an array's rest, or a heterogeneous job.
struct Candidate {
    const JobView* job = nullptr;
    std::vector<const JobView*> components; // of a heterogeneous job, after the first
    std::uint32_t domain = 0;
    bool pinned = false;
    bool misfit = false; // it fits the pools, but Slurm found no nodes for it
    Timestamp eligible;

    std::int32_t tier = 0;
    std::uint32_t band = 0;
};

// Neighbours in the stock order that may change places. A pinned job or another PriorityTier ends
// a band, and nothing is lifted out of its own.
struct Band {
    std::uint32_t best = 0;    // the highest stock priority in it
    std::uint32_t ceiling = 0; // the highest that a lift may give
};

// Sorts the candidates into Slurm's own order, and gives each its tier and band.
std::vector<Band> settle_precedence(std::vector<Candidate>& candidates, const View& view,
                                    std::size_t domain_count);

} // namespace fathom::live

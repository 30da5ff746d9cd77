#include "select/plan/claims.hpp"

#include <cmath>

namespace fathom::select {
namespace {

constexpr int claims_for_each_resource = 4;
constexpr double claim_strength = 0.4;
constexpr double claim_urgency_weight = 8;
constexpr double widest_merit_gap = 12;

bool exceeds(const Demand& demand, const Demand& spare) {
    return std::ranges::any_of(
        spare, [&](const Need& left) { return amount_in(demand, left.resource) > left.amount; });
}

// The delay that a start should cause the claimant, over the delay that yielding would cause the
// job itself, each weighted by how much its job matters.
double harm(const Batch& batch, const Batch& claimant) {
    const Seconds gap = *claimant.blocked_for;
    const double delays = batch.forecast->overrun(gap) / (gap + claimant.forecast->mean());
    const double merit_gap = std::clamp(claimant.merit - batch.merit, 0.0, widest_merit_gap);
    return claim_strength * delays * std::sqrt(claimant.share / batch.share) *
           std::exp(merit_gap / 2 + claim_urgency_weight * claimant.urgency());
}

} // namespace

void Claims::begin(const Snapshot& snapshot) {
    snapshot_ = &snapshot;
    claims_.clear();
    claims_on_.assign(snapshot.resources.size(), 0);
}

void Claims::add(const Batch& blocked, const Releases& releases) {
    const Demand& demand = blocked.job->demand;
    const bool has_room = std::ranges::any_of(demand, [&](const Need& need) {
        return need.amount > snapshot_->free[need.resource] &&
               claims_on_[need.resource] < claims_for_each_resource;
    });
    if (!has_room || !blocked.blocked_for) {
        return;
    }
    Claim& claim = claims_.emplace_back(Claim{&blocked, demand});
    for (Need& need : claim.spare) {
        ++claims_on_[need.resource];
        need.amount = releases.free_after(need.resource, *blocked.blocked_for) - need.amount;
    }
}

bool Claims::allow(const Batch& batch) const {
    double total = 0;
    for (const Claim& claim : claims_) {
        total += exceeds(batch.job->demand, claim.spare) ? harm(batch, *claim.claimant) : 0;
    }
    return total <= 1;
}

void Claims::note_start(const Batch& batch) {
    const Demand& demand = batch.job->demand;
    for (Claim& claim : claims_) {
        if (batch.forecast->mean() > *claim.claimant->blocked_for &&
            !exceeds(demand, claim.spare)) {
            for (Need& left : claim.spare) {
                left.amount -= amount_in(demand, left.resource);
            }
        }
    }
}

} // namespace fathom::select

// Claims: what the best blocked jobs hold instead of reservations. A lesser job may break one if
// the delay that it should cause matters less than its own start.
#pragma once

#include "select/plan/ranking.hpp"

namespace fathom::select {

class Claims {
public:
    void begin(const Snapshot& snapshot);

    // Does nothing if each resource that the job lacks has its full number of claims.
    void add(const Batch& blocked, const Releases& releases);

    // Whether one more job of this batch, which ranks below every claimant, may start.
    [[nodiscard]] bool allow(const Batch& batch) const;

    void note_start(const Batch& batch);

private:
    struct Claim {
        const Batch* claimant = nullptr;
        Demand spare; // what it leaves of each of its resources when it starts
    };

    const Snapshot* snapshot_ = nullptr;
    std::vector<Claim> claims_;
    std::vector<int> claims_on_; // each resource
};

} // namespace fathom::select

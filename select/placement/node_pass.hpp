// The nodes' side of one pass: where each started job goes, and which nodes are reserved.
#pragma once

#include "select/placement/layout.hpp"

namespace fathom::select {

class NodePass {
public:
    NodePass(const Layout& layout, Timestamp now)
        : layout_(&layout), now_(now), free_(layout.free()) {}

    // Nodes for a job that starts now, clear of each reservation that it could outlast.
    [[nodiscard]] std::optional<Allocation> place(const Job& job, Placing placing) const;

    void start(const Job& job, const Allocation& allocation);

    // Reserves the first nodes that have room once the jobs in `running`, which are in order of
    // deadline, have ended up to `not_before` or later. Returns when that is.
    std::optional<Timestamp> reserve(const Job& job, std::span<const RunningJob> running,
                                     Timestamp not_before);

private:
    struct Shadow {
        Timestamp start;
        NodeAmounts spare; // what the reserved job leaves free then
    };

    [[nodiscard]] const Allocation& allocation_of(const Job& job) const;

    const Layout* layout_;
    Timestamp now_;
    NodeAmounts free_;
    std::unordered_map<JobId, Allocation> started_;
    std::vector<Shadow> shadows_;
};

} // namespace fathom::select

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

    // A job that found no room, and how many reservations it had to keep clear of.
    struct Refusal {
        const Job* job = nullptr;
        std::size_t outlasted = 0;
    };

    [[nodiscard]] const Allocation& allocation_of(const Job& job) const;

    const Layout* layout_;
    Timestamp now_;
    NodeAmounts free_;
    std::unordered_map<JobId, Allocation> started_;
    std::vector<Shadow> shadows_; // the earliest first

    // Room only shrinks during a pass, so these spare most jobs a search of the nodes.
    mutable std::vector<Refusal> refusals_;
};

} // namespace fathom::select

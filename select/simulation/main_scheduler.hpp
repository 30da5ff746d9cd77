// Slurm's main scheduler: starts jobs from the top of the queue, in each partition until one is
// blocked.
#pragma once

#include "select/simulation/controller.hpp"

namespace fathom::simulation {

class MainScheduler {
public:
    MainScheduler(Controller& controller, const select::SchedulerSettings& settings);

    struct Pass {
        std::size_t started = 0;
        bool was_cut_short = false; // by default_queue_depth
    };

    // The pass at each sched_interval is full.
    Pass run(bool is_full);

private:
    [[nodiscard]] bool blocks_partition(const Job& job) const;
    [[nodiscard]] bool has_too_few_nodes(const Job& job) const;
    void block(const Job& job);

    Controller& controller_;
    const select::SchedulerSettings& settings_;
    Nodes empty_;

    NodeSet available_;
    NodeSet usable_;
    Parts parts_;
    std::vector<bool> is_blocked_;    // each partition, and then each reservation
    std::vector<std::size_t> tested_; // in each partition
};

} // namespace fathom::simulation

// Makes a training example from one choice, by living through what follows each of several jobs.
// Every branch meets the same arrivals, so what differs between their futures is the choice's
// doing.
#pragma once

#include "select/mrsch/agent.hpp"
#include "select/simulation/replay.hpp"

namespace fathom::select::mrsch {

// A choice in the middle of a replay.
struct Fork {
    const Workload& workload;
    const Snapshot& snapshot;
    const Knowledge& knowledge;
    std::span<const JobId> taken; // in this pass so far
    const Scale& scale;
    const Window& window;
    const simulation::Brancher& brancher;
};

// `places` are positions in the window. After each, the network makes all further choices.
Example follow_branches(const Fork& fork, std::span<const std::size_t> places,
                        const Network& network);

} // namespace fathom::select::mrsch

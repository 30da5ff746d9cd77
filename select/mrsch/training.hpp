// Trains the network: in turn it schedules a workload, and learns from what followed its choices.
#pragma once

#include "common/error.hpp"
#include "select/mrsch/network.hpp"
#include "select/workload.hpp"

#include <functional>

namespace fathom::select::mrsch {

// Gives the workload of one episode, for a random number.
using Episodes = std::function<Workload(std::uint64_t)>;

Episodes generated_episodes();

// Stretches of a history. It must outlast the result.
Episodes episodes_from(const Workload& history);

// Some consecutive jobs, on the same site.
Workload slice_of(const Workload& workload, std::size_t first, std::size_t count);

struct Progress {
    std::size_t episodes = 0;
    std::size_t examples = 0;
    float error = 0; // the mean squared error of the latest predictions
};

struct Course {
    Episodes episodes;
    std::size_t length = 0; // in episodes
    std::uint64_t seed = 0;
    float rate = 0;                  // of learning, at its highest
    std::optional<Seconds> max_wait; // as in PolicyOptions
    std::function<void(const Progress&)> report;
};

// The same network and course give the same weights.
Result<Network> train(const Network& network, const Course& course);

} // namespace fathom::select::mrsch

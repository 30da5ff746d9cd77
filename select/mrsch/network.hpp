// The network of Direct Future Prediction: its weights, its predictions and its gradient.
#pragma once

#include "select/mrsch/observation.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace fathom::select::mrsch {

// A situation, some jobs of its window, and what followed when each of them went next.
struct Example {
    Situation situation;
    std::vector<JobState> jobs;
    std::vector<Future> futures;
};

class Network {
public:
    static std::size_t weight_count();

    // Untrained, it values all jobs alike.
    explicit Network(std::uint64_t seed = 0);

    [[nodiscard]] std::span<float> weights() { return weights_; }
    [[nodiscard]] std::span<const float> weights() const { return weights_; }

    // The expectation stream, plus each job's action stream less the mean of those.
    [[nodiscard]] std::vector<Future> predict(const Situation& situation,
                                              std::span<const JobState> jobs) const;

    // The goal times each job's prediction, up to a constant that all of them share.
    void value(const Situation& situation, std::span<const JobState> jobs,
               std::vector<float>& values) const;

    // Returns the loss, which for usual errors is half their squares, and adds its gradient.
    float add_gradient(const Example& example, std::span<float> gradient) const;

private:
    std::vector<float> weights_;
};

// The worth of a future: the goal at each offset, with the near ones counting for nothing.
Future goal_over_time(const Measurement& goal);

} // namespace fathom::select::mrsch

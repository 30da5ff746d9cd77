// Fits a network to the examples that it remembers, by Adam.
#pragma once

#include "select/mrsch/network.hpp"

#include <deque>
#include <random>

namespace fathom::select::mrsch {

class Learner {
public:
    explicit Learner(const Network& network);

    // The oldest examples go, since they tell of a future under a policy that is no more.
    void remember(Example example);

    // Takes steps on random batches, and returns their mean squared error.
    float fit(std::size_t steps, float rate, std::mt19937_64& random);

    // The weights averaged over the last steps, which choose more steadily than the very last.
    [[nodiscard]] const Network& network() const { return average_; }

private:
    void step(std::span<const float> gradient, float rate);

    Network current_;
    Network average_;
    std::vector<float> momentum_;
    std::vector<float> variance_;
    std::size_t steps_ = 0;
    std::deque<Example> memory_;
};

} // namespace fathom::select::mrsch

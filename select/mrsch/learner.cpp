#include "select/mrsch/learner.hpp"

#include <algorithm>
#include <cmath>

namespace fathom::select::mrsch {
namespace {

constexpr std::size_t most_examples = 40'000;
constexpr std::size_t batch_size = 32;
constexpr float momentum_decay = 0.9F;
constexpr float variance_decay = 0.999F;
constexpr float average_decay = 0.99F;
constexpr float weight_decay = 0.1F;

} // namespace

Learner::Learner(const Network& network)
    : current_(network), average_(network), momentum_(Network::weight_count()),
      variance_(Network::weight_count()) {}

void Learner::remember(Example example) {
    if (memory_.size() == most_examples) {
        memory_.pop_front();
    }
    memory_.push_back(std::move(example));
}

void Learner::step(std::span<const float> gradient, float rate) {
    const auto steps = static_cast<float>(++steps_);
    const float unbiased_rate = rate * std::sqrt(1 - std::pow(variance_decay, steps)) /
                                (1 - std::pow(momentum_decay, steps));
    const std::span weights = current_.weights();
    const std::span averages = average_.weights();
    // Without a floor, the sums for an input that is always 0 decay into slow denormal numbers.
    constexpr float tiny = 1e-12F;
    for (std::size_t index = 0; index < weights.size(); ++index) {
        const float slope = gradient[index] + tiny;
        momentum_[index] += (1 - momentum_decay) * (slope - momentum_[index]);
        variance_[index] += (1 - variance_decay) * (slope * slope - variance_[index]);
        weights[index] -= unbiased_rate * momentum_[index] / (std::sqrt(variance_[index]) + 1e-6F) +
                          rate * weight_decay * weights[index];
        averages[index] += (1 - average_decay) * (weights[index] - averages[index]);
    }
}

float Learner::fit(std::size_t steps, float rate, std::mt19937_64& random) {
    if (memory_.empty()) {
        return 0;
    }
    std::vector<float> gradient(Network::weight_count());
    double error = 0;
    std::size_t predictions = 0;
    for (std::size_t done = 0; done < steps; ++done) {
        std::ranges::fill(gradient, 0);
        for (std::size_t drawn = 0; drawn < batch_size; ++drawn) {
            const Example& example = memory_[random() % memory_.size()];
            error += 2 * current_.add_gradient(example, gradient);
            predictions += example.futures.size() * std::tuple_size_v<Future>;
        }
        step(gradient, rate);
    }
    return static_cast<float>(error / static_cast<double>(std::max<std::size_t>(predictions, 1)));
}

} // namespace fathom::select::mrsch

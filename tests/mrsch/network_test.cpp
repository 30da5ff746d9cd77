// The network, its learning and its file.
#include "select/mrsch/learner.hpp"
#include "select/mrsch/model.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/mutate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace fathom::select::mrsch {
namespace {

void fill_randomly(std::span<float> values, float reach, std::mt19937_64& random) {
    std::ranges::generate(values,
                          [&] { return std::uniform_real_distribution(-reach, reach)(random); });
}

template <typename Floats>
Floats random_floats(std::mt19937_64& random) {
    std::array<float, sizeof(Floats) / sizeof(float)> floats{};
    fill_randomly(floats, 1, random);
    return std::bit_cast<Floats>(floats);
}

Network random_network(std::mt19937_64& random) {
    Network network;
    fill_randomly(network.weights(), 0.3F, random);
    return network;
}

Example random_example(std::mt19937_64& random) {
    Example example{.jobs = std::vector<JobState>(3), .futures = std::vector<Future>(3)};
    example.situation = random_floats<Situation>(random);
    for (std::size_t job = 0; job < example.jobs.size(); ++job) {
        example.jobs[job] = random_floats<JobState>(random);
        fill_randomly(example.futures[job], 1, random);
    }
    return example;
}

TEST_CASE("the gradient agrees with finite differences in every layer") {
    auto random = test::seeded(1);
    Network network = random_network(random);
    Example example = random_example(random);
    example.futures[0][0] = GENERATE(0.0F, 30.0F); // on each side of the loss's knee
    std::vector<float> gradient(Network::weight_count());
    std::vector<float> unused(Network::weight_count());
    const float loss = network.add_gradient(example, gradient);
    constexpr float nudge = 2e-3F;
    for (std::size_t index = 0; index < gradient.size(); index += 13) {
        float& weight = network.weights()[index];
        weight += nudge;
        const float above = network.add_gradient(example, unused);
        weight -= 2 * nudge;
        const float below = network.add_gradient(example, unused);
        weight += nudge;
        INFO("weight " << index);
        // An activation may have its kink on one side.
        const auto slope = Approx(gradient[index]).margin(0.02 + loss * 1e-4);
        REQUIRE(((above - loss) / nudge == slope || (loss - below) / nudge == slope));
    }
}

TEST_CASE("values differ as the goal times the full predictions do") {
    auto random = test::seeded(2);
    const Network network = random_network(random);
    const Example example = random_example(random);
    const auto futures = network.predict(example.situation, example.jobs);
    const Future goal = goal_over_time(example.situation.goal);
    const auto worth = [&](std::size_t job) {
        return std::inner_product(goal.begin(), goal.end(), futures[job].begin(), 0.0F);
    };
    std::vector<float> values;
    network.value(example.situation, example.jobs, values);
    CHECK(std::abs(values[1] - values[0]) > 0.01);
    CHECK(values[1] - values[0] == Approx(worth(1) - worth(0)).margin(1e-4));
    CHECK(values[2] - values[0] == Approx(worth(2) - worth(0)).margin(1e-4));
}

TEST_CASE("the learner finds how a future depends on the job and on the machine") {
    auto random = test::seeded(3);
    Learner learner{Network(1)};
    for (int count = 0; count < 500; ++count) {
        Example example = random_example(random);
        for (std::size_t job = 0; job < example.jobs.size(); ++job) {
            example.futures[job].fill(example.jobs[job].runtime -
                                      example.situation.machine.log_backlog);
        }
        learner.remember(example);
    }
    const float first_error = learner.fit(1, 0.01F, random);
    learner.fit(500, 0.01F, random);
    CHECK(learner.fit(10, 0.001F, random) < first_error / 20);
}

TEST_CASE("a model of format 1 opens, and is written back byte for byte") {
    const Path fixture = FATHOM_TESTS_DIR "/mrsch/models/format-1.model";
    CHECK(encode_model(read_model(fixture).value()) == read_file(fixture, 1 << 20).value());
}

TEST_CASE("a damaged model is refused with the cause") {
    const std::string model = encode_model(Network(1));
    const auto cause = [](const std::string& bytes) { return decode_model(bytes).error().message; };
    CHECK_THAT(cause("job,submit\n"), test::contains("not a model"));
    CHECK_THAT(cause("fathom mrsch model 2\n"), test::contains("has format 2"));
    CHECK_THAT(cause(model.substr(0, 500)), test::contains("wrong size"));
    CHECK_THAT(cause(std::string(model).replace(100, 1, "?")), test::contains("checksum"));
    Network diverged;
    diverged.weights()[7] = std::nanf("");
    CHECK_THAT(cause(encode_model(diverged)), test::contains("out of range"));

    auto random = test::seeded(4);
    for (int round = 0; round < 500; ++round) {
        const std::string bytes = test::mutated(model, random);
        REQUIRE(decode_model(bytes).has_value() == (bytes == model));
    }
}

} // namespace
} // namespace fathom::select::mrsch

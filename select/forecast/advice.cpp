// Tries out changes to pending jobs, and keeps those that start a job sooner in nearly every
// future.
#include "select/forecast/advice.hpp"

namespace fathom::forecast {
namespace {

// A change may fail in one of so many futures.
constexpr std::size_t futures_for_a_failure = 10;

// Less is not worth a change.
constexpr Seconds least_gain = std::chrono::minutes(5);

// Of the changes of one kind, the smallest is advised that gains this part of what the best does.
constexpr double good_enough = 0.8;

struct Trial {
    std::size_t client = 0; // a position among the roles that get advice
    const Option* option = nullptr;
    std::vector<Seconds> gains;
    std::size_t failures = 0;
};

// Leaves those that have passed.
void try_out(Stage& stage, std::vector<Trial>& trials, std::span<const Starts> futures,
             CpuTime each_play, CpuTime deadline) {
    for (std::uint32_t future = 0; future < futures.size() && !trials.empty(); ++future) {
        if (cpu_time() > deadline) {
            trials.clear();
            return;
        }
        std::vector<Variant> variants;
        Timestamp end;
        for (const Trial& trial : trials) {
            variants.push_back(trial.option->variant);
            end = std::max(end, futures[future][trial.option->variant.role]);
        }
        const Starts starts = stage.play(future, each_play, variants, end);
        for (std::size_t index = 0; index < trials.size(); ++index) {
            const Timestamp before = futures[future][variants[index].role];
            trials[index].gains.push_back(before - std::min(starts[index], before));
            trials[index].failures += starts[index] >= before ? 1 : 0;
        }
        std::erase_if(trials, [&](const Trial& trial) {
            return trial.failures > futures.size() / futures_for_a_failure;
        });
    }
}

void keep_smallest(std::vector<live::Advice>& all) {
    std::vector<live::Advice> kept;
    for (const live::Advice& advice : all) {
        const auto outdoes = [&](const live::Advice& other) {
            return other.change == advice.change && good_enough * other.gain > advice.gain;
        };
        if (std::ranges::count(kept, advice.change, &live::Advice::change) == 0 &&
            std::ranges::none_of(all, outdoes)) {
            kept.push_back(advice);
        }
    }
    std::ranges::stable_sort(kept, std::greater(), &live::Advice::gain);
    all = std::move(kept);
}

} // namespace

std::vector<std::vector<live::Advice>> advise(Stage& stage, std::span<const std::size_t> roles,
                                              std::span<const Starts> futures, CpuTime each_play,
                                              CpuTime in_all) {
    const CpuTime deadline = cpu_time() + in_all;
    std::vector<std::vector<Option>> options;
    std::size_t rounds = 0;
    for (const std::size_t role : roles) {
        rounds = std::max(rounds, options.emplace_back(options_for(stage, role)).size());
    }
    std::vector<std::vector<live::Advice>> advice(roles.size());
    for (std::size_t round = 0; round < rounds; ++round) {
        std::vector<Trial> trials;
        for (std::size_t client = 0; client < roles.size(); ++client) {
            if (round < options[client].size()) {
                trials.push_back({client, &options[client][round]});
            }
        }
        try_out(stage, trials, futures, each_play, deadline);
        for (Trial& trial : trials) {
            std::ranges::sort(trial.gains);
            if (const Seconds gain = trial.gains[trial.gains.size() / 2]; gain >= least_gain) {
                advice[trial.client].emplace_back(trial.option->advice).gain = gain;
            }
        }
    }
    std::ranges::for_each(advice, keep_smallest);
    return advice;
}

} // namespace fathom::forecast

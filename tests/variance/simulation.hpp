// Generates the recordings of a bulk-synchronous job, through the probe's own writer.
#pragma once

#include "spank/variance/analysis/profile.hpp"
#include "spank/variance/recording.hpp"

#include <functional>

namespace fathom::variance {

// What slows an iteration of one rank, each as a share of an undisturbed iteration.
struct Effect {
    float denied = 0;
    float minor_faults = 0;
    float major_faults = 0;
    float io = 0;
    float asleep = 0;
    float more_work = 0;
    float slow_core = 0;
    float network = 0;

    // With counters: the categories that slow_core's cycles fall in.
    std::array<bool, static_cast<std::size_t>(Stall::count)> stalls{};

    // Or what a real processor counted, in place of generated counts.
    const Counters* counted = nullptr;
};

struct Simulation {
    std::uint32_t ranks = 4;
    std::uint32_t ranks_per_node = 2;
    double seconds = 10;
    double tick = shortest_interval;
    bool counters = false;
    std::function<Effect(std::uint32_t rank, double time)> effect = [](auto, auto) {
        return Effect();
    };

    // The bytes of that rank's file.
    [[nodiscard]] std::string record(std::uint32_t rank) const;

    // Packed, one for each node.
    [[nodiscard]] std::vector<std::string> profiles() const;

    // The longest iteration of any rank at each tick, once it is known.
    mutable std::vector<float> slowest;
};

// An empty file of a rank with one thread, in the program /opt/solver, to write to.
std::string new_recording(std::uint32_t rank);
Recording& header_of(std::string& file);

// The effect on some ranks from `begin` to `end`.
inline auto during(double begin, double end, std::uint32_t first, std::uint32_t last, Effect what) {
    return [=](std::uint32_t rank, double time) {
        return rank >= first && rank <= last && time >= begin && time < end ? what : Effect();
    };
}

} // namespace fathom::variance

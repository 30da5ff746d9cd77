// What the network reads and predicts. No size here depends on the machine: amounts are shares,
// times are multiples of the typical time limit, and resources fill a fixed number of slots.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace fathom::select::mrsch {

// The three resources with the most work ahead of them, and all the others together.
inline constexpr std::size_t slots = 4;

// What one waiting job adds to the four sums by which the queue is measured.
using Burden = std::array<float, 4>;

// `size` is its dominant share, `length` counts in typical limits and `age` in longest waits.
inline Burden burden_of(float size, float length, float age) {
    constexpr float short_job = 1.0F / 32;
    age = std::clamp(age, 0.0F, 2.0F);
    const float wait = 1;
    const float slowdown = short_job / (short_job + length);
    // Putting a wide job off looks free within the horizon, and costs a drained machine later.
    const float overdue = (1 + 10 * size) * (age + age * age);
    const float width = 5 * size;
    return {wait, slowdown, overdue, width};
}

// The utilisation of each slot, and then the queue's sums.
inline constexpr std::size_t measurement_size = slots + std::tuple_size_v<Burden>;
using Measurement = std::array<float, measurement_size>;

// How far ahead the network predicts, in typical time limits.
inline constexpr std::array offsets{0.0625F, 0.125F, 0.25F, 0.5F, 1.0F, 2.0F};

// For each offset, how each measurement's mean until then differs from its value now.
using Future = std::array<float, offsets.size() * measurement_size>;

// One choice moves utilisation much less than it moves the queue. A future magnifies it, so that
// the errors of both weigh alike.
inline constexpr float utilisation_gain = 3;

// One job of the window. Each member is scaled to about -3 to 3.
struct JobState {
    float can_start;
    float place_in_queue;

    float log_limit;
    float runtime; // as forecast
    float log_runtime;
    float log_short_runtime; // the harmonic mean, which is short if the job may fail at once

    float age;
    float urgency;
    float log_wait;

    float size;
    float log_size;
    float size_squared;
    float size_by_goal;
    float root_area;
    float log_area;
    std::array<float, slots> shares;

    float ready_in; // by the limits of the running jobs
    float log_ready_in;
    float log_stretch; // of the time for which it would hold resources, by a reservation
    float lacking;
    float left_idle;
    float part_of_free;
    float alignment; // of what it needs with what is free
};

struct MachineState {
    std::array<std::array<float, slots>, 4> free; // now, and at three later times
    float backfilling;
    float log_running;
    float log_backlog;
    float log_max_wait;
    float oldest_age;

    // Means over the window.
    float can_start;
    float log_runtime;
    float log_size;

    // The blocked job of the window that a start would hurt most.
    float rival_age;
    float rival_size;
    float rival_log_runtime;
    float rival_log_ready_in;
};

// What all the jobs of a window have in common.
struct Situation {
    MachineState machine{};
    Measurement measurement{};
    Measurement goal{}; // the worth of a rise in each measurement
};

} // namespace fathom::select::mrsch

// Arithmetic that takes a steady time, for the test programs.
#pragma once

#include <chrono>

inline double seconds_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

// About a microsecond for each 400 steps.
[[gnu::noinline]] inline double work(long steps, double value = 0.5) {
    for (long step = 0; step < steps; ++step) {
        value = 3.7 * value * (1 - value);
    }
    return value;
}

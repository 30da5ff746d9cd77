// The stress test's scenarios. Each is collective, and counts what it finds wrong.
#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <string_view>

namespace stress {

struct Run {
    // Every PE draws the same numbers from this, on its main thread.
    std::mt19937_64 random;
    int me;
    int pes;
    long wrong = 0;
    bool was_possible = true; // with this library

    [[nodiscard]] int next() const { return (me + 1) % pes; }
};

struct Scenario {
    std::string_view name;
    void (*run)(Run&);
};

std::span<const Scenario> scenarios();

} // namespace stress

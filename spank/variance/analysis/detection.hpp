// Finds the stretches in which a rank lost time.
#pragma once

#include "spank/variance/analysis/diagnosis.hpp"

namespace fathom::variance {

struct Slowdown {
    std::size_t row = 0;
    Part part{};
    std::size_t begin = 0; // these two index the row's periods
    std::size_t end = 0;
    Diagnosis diagnosis;
    float loss = 0;    // in seconds
    float waiting = 0; // of other ranks, for this one

    // No rank is to blame for these.
    [[nodiscard]] bool is_network() const { return part == Part::waiting; }
};

// In the order of rows.
std::vector<Slowdown> detect(const Job& job);

} // namespace fathom::variance

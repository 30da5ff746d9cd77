// Finds the stretches in which a rank lost time.
#pragma once

#include "spank/variance/analysis/diagnosis.hpp"

namespace fathom::variance {

inline constexpr std::string_view network_cause = "network";

struct Slowdown {
    std::size_t row = 0;
    std::size_t begin = 0; // these two index the row's periods
    std::size_t end = 0;
    Diagnosis diagnosis;
    float loss = 0;    // in seconds
    float waiting = 0; // of other ranks, for this one

    [[nodiscard]] bool is_network() const { return diagnosis.cause == network_cause; }

    // What it lost in one of its periods.
    [[nodiscard]] float loss_in(const Period& period) const {
        return is_network() ? period[Judged::communication_excess] : period.own_loss();
    }
};

// In the order of rows.
std::vector<Slowdown> detect(const Job& job);

} // namespace fathom::variance

// The later stages of the diagnosis: the cause of one part of what a rank lost in a stretch.
#pragma once

#include "spank/variance/analysis/breakdown.hpp"

namespace fathom::variance {

struct Diagnosis {
    std::string cause; // as VarCause prints it
    std::string evidence;

    // False where more work, or a sleep that the program meant, would look the same.
    bool is_certain = true;
};

// `begin` and `end` index the row's periods.
Diagnosis diagnose(const Job& job, const Row& row, Part part, std::size_t begin, std::size_t end);

// The seconds of `slow` that it slept more than usual.
float extra_sleep(const Period& slow, const Period& normal);

// The seconds of `slow` that a slower core explains, going by the yardstick.
float slow_core_time(const Period& slow, const Period& normal);

// The most seconds of `slow` that its extra minor faults can have cost.
float most_fault_time(const Period& slow, const Period& normal);

} // namespace fathom::variance

// The staged breakdown of the time that one rank lost in a stretch of columns.
#pragma once

#include "spank/variance/analysis/job.hpp"

namespace fathom::variance {

struct Diagnosis {
    std::string cause; // as VarCause prints it
    std::string evidence;

    // False where more work, or a sleep that the program meant, would look the same.
    bool is_certain = true;
};

// `begin` and `end` index the row's periods, and `loss` is what it lost there, in seconds.
Diagnosis diagnose(const Job& job, const Row& row, std::size_t begin, std::size_t end, float loss);

// The seconds of `slow` that a slower core explains, going by the yardstick.
float slow_core_time(const Period& slow, const Period& normal);

// The most seconds of `slow` that its extra minor faults can have cost.
float most_fault_time(const Period& slow, const Period& normal);

} // namespace fathom::variance

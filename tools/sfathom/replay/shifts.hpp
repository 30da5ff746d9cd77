// Who gains and who pays under the chosen policy, against stock Slurm.
#pragma once

#include "tools/sfathom/replay/study.hpp"

namespace fathom::cli {

// A mean wait that changes by less is taken to stay as it is.
inline constexpr double least_change = 0.05;

struct Shift {
    std::string_view kind; // account, size or partition
    Groups groups = nullptr;
    const simulation::Waits* before = nullptr;
    const simulation::Waits* after = nullptr;
};

// Of each kind in turn, those first whose waits change most in all.
struct Shifts {
    std::vector<Shift> gains;
    std::vector<Shift> pays;
};

// They point into the study.
Shifts shifts_of(const Study& study);

// With the first few of each kind.
std::vector<Section> sections_of(const Shifts& shifts, std::span<const Outcome> outcomes);

} // namespace fathom::cli

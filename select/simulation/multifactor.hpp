// Slurm's priorities: priority/multifactor with its fair share, or priority/basic.
#pragma once

#include "select/live/view.hpp"
#include "select/workload.hpp"

namespace fathom::simulation {

// The parts of a job's priority that stay as they are while it waits.
struct FixedFactors {
    live::Standing standing;
    double sum = 0; // of those, and of its size
};

class Multifactor {
public:
    // The site must outlive it. Calculations fall on multiples of the period from `begin`.
    Multifactor(const select::Site& site, Timestamp begin);

    // Time never goes back. `held` is what the job was given, which may be more than it asked for.
    void start(const select::PastJob& job, const select::Demand& held, Timestamp now);
    void stop(const select::PastJob& job, const select::Demand& held, Timestamp now);

    // Catches up with the last calculation that is due by `now`, at the cost of one. Returns
    // whether priorities may have changed since the last call.
    bool advance(Timestamp now);

    // When they next may. Timestamp::max(): never.
    [[nodiscard]] Timestamp next_change() const;

    [[nodiscard]] FixedFactors fixed_factors(const select::PastJob& job) const;

    // As of the last calculation, or of the job's submission if that is later.
    [[nodiscard]] std::uint32_t priority_of(const select::PastJob& job, const FixedFactors& fixed,
                                            Timestamp eligible) const;

    // The tree for the planner's view as of the last calculation, and the job's place in it.
    [[nodiscard]] const std::vector<live::ShareView>& shares() const;
    [[nodiscard]] std::uint32_t share_of(const select::PastJob& job) const;
};

} // namespace fathom::simulation

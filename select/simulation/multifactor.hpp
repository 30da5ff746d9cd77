// Slurm's priorities: priority/multifactor with its fair share, or priority/basic.
#pragma once

#include "select/simulation/fair_share.hpp"
#include "select/simulation/job_factors.hpp"
#include "select/simulation/usage.hpp"

namespace fathom::simulation {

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
                                            Timestamp eligible) const {
        const Seconds waited = last_ - std::max(eligible, fixed.ages_from);
        const double age = RealSeconds(std::clamp(waited, Seconds(0), max_age_)).count();
        double sum = fixed.sum + age / RealSeconds(max_age_).count() * age_weight_;
        if (share_weight_ > 0 && job.association != select::none) {
            sum += fair_share_.factor_of(job.association) * share_weight_;
        }
        const auto priority = static_cast<std::uint32_t>(std::clamp<double>(sum, 1, UINT32_MAX));
        if (only_increases_) {
            fixed.highest = std::max(fixed.highest, priority);
            return fixed.highest;
        }
        return priority;
    }

    // The tree for the planner's view as of the last calculation, and the job's place in it.
    [[nodiscard]] const std::vector<live::ShareView>& shares() const;
    [[nodiscard]] std::uint32_t share_of(const select::PastJob& job) const;

private:
    JobFactors job_factors_;
    Usage usage_;
    FairShare fair_share_;

    double age_weight_;
    double share_weight_;
    Seconds max_age_;
    Seconds period_;
    bool only_increases_;
    Timestamp last_; // calculation
};

} // namespace fathom::simulation

// Slurm's priorities: priority/multifactor with its fair share, or priority/basic.
#include "select/simulation/multifactor.hpp"

namespace fathom::simulation {

Multifactor::Multifactor(const select::Site& site, Timestamp begin)
    : job_factors_(site), usage_(site, begin), fair_share_(site),
      age_weight_(site.priority.is_multifactor ? site.priority.age_weight : 0),
      share_weight_(site.priority.is_multifactor && !site.associations.empty()
                        ? site.priority.fair_share_weight
                        : 0),
      max_age_(std::max(site.priority.max_age, Seconds(1))),
      period_(std::max(site.priority.period, Seconds(1))),
      only_increases_(site.priority.only_increases), last_(begin) {
    fair_share_.calculate(usage_.amounts());
}

void Multifactor::start(const select::PastJob& job, const select::Demand& held, Timestamp now) {
    if (share_weight_ > 0) {
        usage_.start(job.association, job_factors_.billing_of(job, held), now);
    }
}

void Multifactor::stop(const select::PastJob& job, const select::Demand& held, Timestamp now) {
    if (share_weight_ > 0) {
        usage_.stop(job.association, job_factors_.billing_of(job, held), now);
    }
}

bool Multifactor::advance(Timestamp now) {
    if (now < next_change()) {
        return false;
    }
    last_ += (now - last_) / period_ * period_;
    if (share_weight_ > 0) {
        usage_.advance(now);
        fair_share_.calculate(usage_.amounts());
    }
    return true;
}

Timestamp Multifactor::next_change() const {
    return age_weight_ > 0 || share_weight_ > 0 ? last_ + period_ : Timestamp::max();
}

FixedFactors Multifactor::fixed_factors(const select::PastJob& job) const {
    return job_factors_.of(job);
}

const std::vector<live::ShareView>& Multifactor::shares() const {
    static const std::vector<live::ShareView> no_shares;
    return share_weight_ > 0 ? fair_share_.views() : no_shares;
}

std::uint32_t Multifactor::share_of(const select::PastJob& job) const {
    return share_weight_ > 0 && job.association != select::none
               ? fair_share_.place_of(job.association)
               : live::no_share;
}

} // namespace fathom::simulation

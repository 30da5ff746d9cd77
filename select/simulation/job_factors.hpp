// What a job's own request and names are worth: its fixed part of a priority, and its bill.
#pragma once

#include "select/live/view.hpp"
#include "select/simulation/tres.hpp"
#include "select/workload.hpp"

namespace fathom::simulation {

// The parts of a job's priority that stay as they are while it waits.
struct FixedFactors {
    live::Standing standing;
    double sum = 0;                         // of those, and of its size
    Timestamp ages_from = Timestamp::min(); // a job gains no age before its reservation starts

    // With INCR_ONLY, the highest priority that has been worked out from these.
    mutable std::uint32_t highest = 0;
};

class JobFactors {
public:
    // The site must outlive it.
    explicit JobFactors(const select::Site& site);

    [[nodiscard]] FixedFactors of(const select::PastJob& job) const;

    // The usage that each second of the job adds.
    [[nodiscard]] double billing_of(const select::PastJob& job, const select::Demand& held) const;

private:
    [[nodiscard]] double amount_of(const select::PastJob& job, const select::Demand& demand,
                                   select::ResourceId resource) const;
    [[nodiscard]] double size_of(const select::PastJob& job) const;
    void add_tres(const select::PastJob& job, FixedFactors& fixed) const;

    const select::Site* site_;
    std::vector<TresType> types_;
    std::vector<select::Amounts> totals_; // of each partition, and last of the whole machine
    select::ResourceId cpu_ = 0;          // or else the first resource

    // What each priority is divided by.
    double top_association_ = 1;
    double top_partition_ = 1;
    double top_qos_ = 1;
};

} // namespace fathom::simulation

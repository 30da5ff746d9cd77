// The limits of associations and QOS, and what running jobs have taken of them.
#pragma once

#include "select/workload.hpp"

#include <string_view>

namespace fathom::simulation {

class Limits {
public:
    // The site must outlive it.
    explicit Limits(const select::Site& site);

    // False: no job ever meets a limit.
    [[nodiscard]] bool has_any() const;

    // Slurm's reason why the job may not start now, as a literal; empty if it may.
    [[nodiscard]] std::string_view obstacle_of(const select::PastJob& job) const;

    // `held` is what the job was given, on these nodes.
    void start(const select::PastJob& job, const select::Demand& held,
               std::span<const select::NodeIndex> nodes);
    void stop(const select::PastJob& job, const select::Demand& held,
              std::span<const select::NodeIndex> nodes);
};

} // namespace fathom::simulation

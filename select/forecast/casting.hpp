// Turns a scene's machine and jobs into those of the simulated Slurm.
#pragma once

#include "select/forecast/scene.hpp"
#include "select/simulation/outset.hpp"
#include "select/workload.hpp"

#include <map>

namespace fathom::forecast {

using Uses = std::span<const live::Use>;

class Casting {
public:
    // Gives the workload its site. Each of its resources is the kind of the same number.
    Casting(const Scene& scene, select::Workload& workload);

    // False for a job that speaks of nodes or partitions from before a reconfiguration.
    [[nodiscard]] bool knows(const live::JobView& job, Uses uses) const;

    // A job that has not started, with a row for each of its partitions.
    select::PastJob waiting(std::span<const live::JobView> rows, Uses request);

    // Sets the parts that it holds.
    select::PastJob running(const live::JobView& job, Uses allocation, simulation::Parts& parts);

    // The largest part that the job takes of any resource of its partition.
    [[nodiscard]] double share_of(const select::PastJob& job) const;

private:
    void add_nodes();
    void add_partition(select::Partition partition);
    std::uint32_t partition_for(std::span<const live::JobView> rows);
    std::uint32_t constraint_for(std::uint32_t constraint);
    select::PastJob without_demand(const live::JobView& job);

    const Scene& scene_;
    select::Workload& workload_;
    std::vector<bool> is_on_nodes_;
    std::vector<select::Amounts> totals_; // of each partition
    std::map<std::vector<std::uint32_t>, std::uint32_t> unions_;
    std::map<std::uint32_t, std::uint32_t> constraints_;
};

} // namespace fathom::forecast

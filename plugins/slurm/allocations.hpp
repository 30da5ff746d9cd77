// Reads what jobs hold, of every kind of resource. Needs a lock.
//
// Shards and MPS are parts of GPUs. A job with a whole GPU holds its parts too, and of the jobs
// that have parts of one GPU, the first holds the GPU.
#pragma once

#include "plugins/slurm/machine.hpp"

#include <map>

namespace fathom::slurm {

class AllocationReader {
public:
    explicit AllocationReader(MachineReader& machine) : machine_(machine) {}

    // Of a suspended job: all but its nodes and CPUs.
    void add(const job_record& job, std::vector<live::Use>& uses);

    // The jobs that now hold a GPU because the one that did has gone. They are to be read again.
    std::vector<std::uint32_t> take_heirs();

    // Every job will be read again.
    void forget() { tenants_.clear(); }

private:
    void add_gres(const job_record& job, std::vector<live::Use>& uses);
    void add_parts_of_gpus(std::size_t first_use, std::vector<live::Use>& uses) const;
    bool is_first_tenant(std::uint32_t job_id, live::NodeIndex node, std::uint32_t gpu);

    MachineReader& machine_;
    std::vector<live::NodeIndex> nodes_; // of the job being read

    // The jobs on each GPU that is shared, by its node and its number there.
    std::map<std::pair<live::NodeIndex, std::uint32_t>, std::vector<std::uint32_t>> tenants_;
};

} // namespace fathom::slurm

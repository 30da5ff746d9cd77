// Works out what select/cons_tres gives a request on an empty partition.
#pragma once

#include "plugins/slurm/machine.hpp"

namespace fathom::slurm {

using Count = std::uint64_t;

inline Count divided_up(Count amount, Count divisor) {
    return divisor != 0 ? (amount + divisor - 1) / divisor : amount;
}

// A request, after the partition's defaults and limits.
struct Request {
    struct Gres {
        live::Kind kind = 0;
        live::Kind typed_kind = 0; // the same if it has no type
        Count per_job = 0;
        Count per_node = 0;
        Count per_task = 0;
        Count cpus_each = 0;
        Count memory_each = 0;
    };

    Count min_nodes = 1;
    Count max_nodes = 0;
    Count tasks = 0; // 0: it depends on the nodes
    Count tasks_per_node = 1;
    Count cpus_per_task = 1;
    Count cpus_per_node = 1;
    Count threads_per_core = UINT16_MAX;
    Count threads_used = UINT16_MAX; // of a core, which --ntasks-per-core limits too
    Count memory_per_cpu = 0;
    Count memory_per_node = 0; // with both at 0, all of a node's
    Count min_cpus = 1;
    Count most_cpus_per_node = UINT32_MAX;
    bool overcommits = false;
    bool fills_sockets = false; // otherwise its tasks go round them
    bool whole_nodes = false;
    bool whole_sockets = false;
    bool whole_cores = false; // otherwise it is not given the threads that it keeps from others
    std::vector<Gres> gres;

    [[nodiscard]] Count tasks_on(Count nodes) const {
        return tasks != 0 ? tasks : nodes * tasks_per_node;
    }

    [[nodiscard]] Count count_on(const Gres& wanted, Count nodes) const {
        return std::max(
            {wanted.per_job, wanted.per_node * nodes, wanted.per_task * tasks_on(nodes)});
    }
};

// What a job gets in all.
struct Grant {
    Count nodes = 1;
    Count cpus = 0;
    Count memory = 0;
};

// Adds it to `uses`, with the GRES. Where nodes differ, it reckons with those of the `wanted` type,
// or else with those on which the job gets least, since it can start as soon as these are free.
Grant add_grant(const Request& request, std::span<const NodeGroup> groups, const NodeType* wanted,
                live::Kind gpu_kind, std::vector<live::Use>& uses);

} // namespace fathom::slurm

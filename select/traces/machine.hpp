// The machine that a trace is replayed on: a list of pools, or the nodes of a slurm.conf.
#pragma once

#include "common/error.hpp"
#include "common/files.hpp"
#include "select/workload.hpp"

#include <optional>

namespace fathom::select {

struct Machine {
    static constexpr std::size_t most_resources = 256;
    static constexpr std::size_t most_nodes = 200'000;
    static constexpr std::size_t most_partition_members = 10'000'000;

    std::vector<Resource> resources; // under the names that resource_name() gives
    std::vector<Node> nodes;
    std::vector<Partition> partitions;

    // The pools that were asked for by name, so that a trace which lacks one is a mistake.
    std::vector<std::string> required;

    [[nodiscard]] std::optional<ResourceId> find(std::string_view name) const;

    // Adds to a resource's capacity, and first the resource itself if it is new.
    Result<ResourceId> add(std::string_view name, Amount amount);
};

// Adds the pools in "cpu=100,bb=700".
Status add_pools(Machine& machine, std::string_view capacity);

// The nodes, partitions and licenses of a slurm.conf.
Result<Machine> read_machine(const Path& slurm_conf);

} // namespace fathom::select

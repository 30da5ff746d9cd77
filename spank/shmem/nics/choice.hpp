// Which of a node's RDMA ports a task should use.
#pragma once

#include "spank/shmem/nics/topology.hpp"

#include <span>
#include <string>

namespace fathom::shmem {

struct Port {
    std::string name; // as UCX has it: "mlx5_0:1"
    double gigabits = 0;
    std::string link_layer;
};

// A value for UCX_NET_DEVICES: the nearest of the fastest ports, since a slower one is usually on
// the storage network. Empty, which leaves the choice to UCX, if none of those is nearer than the
// rest or if they are on different kinds of network, where tasks might choose apart.
std::string nearest_ports(const Topology& topology, const CpuSet& cpus,
                          std::span<const Port> ports);

} // namespace fathom::shmem

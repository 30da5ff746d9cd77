// What UCX knows of this node's network.
#pragma once

#include "spank/shmem/nics/choice.hpp"

#include <vector>

namespace fathom::shmem {

// The RDMA ports that UCX can use, which leaves out those that are down.
std::vector<Port> ucx_ports();

// Whether a ucx.conf of the site or the user names devices, which a variable would override.
bool ucx_is_told_its_devices();

} // namespace fathom::shmem

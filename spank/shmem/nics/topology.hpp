// hwloc's picture of a node, with its network devices.
#pragma once

#include "common/error.hpp"

#include <hwloc.h>

#include <memory>

namespace fathom::shmem {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;
using CpuSet = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

// This node's, or the one in a file from lstopo.
Result<Topology> load_topology(const char* xml_file = nullptr);

inline CpuSet empty_cpu_set() {
    return {hwloc_bitmap_alloc(), hwloc_bitmap_free};
}

} // namespace fathom::shmem

// hwloc's picture of a node, with its network devices.
#include "spank/shmem/nics/topology.hpp"

namespace fathom::shmem {

Result<Topology> load_topology(const char* xml_file) {
    hwloc_topology_t handle = nullptr;
    if (hwloc_topology_init(&handle) != 0) {
        return fail_errno("cannot start hwloc");
    }
    Topology topology(handle, hwloc_topology_destroy);
    hwloc_topology_set_io_types_filter(handle, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    // The NICs hang on parts of the node that the task's cgroup would otherwise hide.
    hwloc_topology_set_flags(handle, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if ((xml_file != nullptr && hwloc_topology_set_xml(handle, xml_file) != 0) ||
        hwloc_topology_load(handle) != 0) {
        return fail_errno("cannot load the node's topology");
    }
    return topology;
}

} // namespace fathom::shmem

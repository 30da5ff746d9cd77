// Which of a node's RDMA ports a task should use.
#include "spank/shmem/nics/choice.hpp"

#include "common/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <vector>

namespace fathom::shmem {
namespace {

// The part of the node that a device hangs on; the whole node if hwloc does not know the device.
hwloc_obj_t place_of(hwloc_topology_t topology, std::string_view device) {
    for (hwloc_obj_t object = hwloc_get_next_osdev(topology, nullptr); object != nullptr;
         object = hwloc_get_next_osdev(topology, object)) {
        if (object->name != nullptr && device == object->name) {
            return hwloc_get_non_io_ancestor_obj(topology, object);
        }
    }
    return hwloc_get_root_obj(topology);
}

// The number of CPUs in the smallest part of the node that holds both the port and the task.
int distance(hwloc_topology_t topology, const Port& port, const CpuSet& cpus) {
    hwloc_obj_t part = place_of(topology, split_once(port.name, ':').first);
    while (part->parent != nullptr && hwloc_bitmap_isincluded(cpus.get(), part->cpuset) == 0) {
        part = part->parent;
    }
    return hwloc_bitmap_weight(part->cpuset);
}

} // namespace

std::string nearest_ports(const Topology& topology, const CpuSet& cpus,
                          std::span<const Port> ports) {
    if (ports.empty()) {
        return "";
    }
    const Port& fastest = *std::ranges::max_element(ports, {}, &Port::gigabits);
    std::map<int, std::vector<std::string_view>> by_distance;
    for (const Port& port : ports) {
        if (port.gigabits < fastest.gigabits) {
            continue;
        }
        if (port.link_layer != fastest.link_layer) {
            return "";
        }
        by_distance[distance(topology.get(), port, cpus)].push_back(port.name);
    }
    if (by_distance.size() < 2) {
        return "";
    }
    return fmt::format("{}", fmt::join(by_distance.begin()->second, ","));
}

} // namespace fathom::shmem

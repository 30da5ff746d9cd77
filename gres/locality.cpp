// Where in the machine a board sits, from hwloc.
#include "gres/locality.hpp"

#include <hwloc.h>

#include <memory>

namespace fathom::vfpga {
namespace {

Locality locate(hwloc_topology_t machine, const Board& board) {
    hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(machine, board.pci.c_str());
    if (device == nullptr) {
        return {};
    }
    hwloc_obj_t near = hwloc_get_non_io_ancestor_obj(machine, device);
    Locality locality;
    if (hwloc_bitmap_weight(near->nodeset) == 1) {
        locality.numa_node = hwloc_bitmap_first(near->nodeset);
    }
    // Slurm takes Cores= in hwloc's logical order, and its newer releases only as whole sockets.
    if (hwloc_obj_t socket = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_PACKAGE, near)) {
        near = socket;
    }
    const int count = hwloc_get_nbobjs_inside_cpuset_by_type(machine, near->cpuset, HWLOC_OBJ_CORE);
    if (count > 0 && count < hwloc_get_nbobjs_by_type(machine, HWLOC_OBJ_CORE)) {
        const unsigned first =
            hwloc_get_obj_inside_cpuset_by_type(machine, near->cpuset, HWLOC_OBJ_CORE, 0)
                ->logical_index;
        locality.cores = fmt::format("{}-{}", first, first + count - 1);
    }
    return locality;
}

} // namespace

std::vector<Locality> locate_boards(std::span<const Board> boards) {
    std::vector<Locality> localities(boards.size());
    hwloc_topology_t machine = nullptr;
    if (boards.empty() || hwloc_topology_init(&machine) != 0) {
        return localities;
    }
    const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(machine,
                                                                            hwloc_topology_destroy);
    hwloc_topology_set_io_types_filter(machine, HWLOC_TYPE_FILTER_KEEP_ALL);
    // Without these, hwloc loads no OpenCL runtime to look for devices.
    hwloc_topology_set_type_filter(machine, HWLOC_OBJ_OS_DEVICE, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(machine) == 0) {
        for (std::size_t index = 0; index < boards.size(); ++index) {
            localities[index] = locate(machine, boards[index]);
        }
    }
    return localities;
}

} // namespace fathom::vfpga

// Where a CPU is in its node, according to hwloc.
#include "spank/variance/analysis/places.hpp"

#include <fmt/core.h>
#include <hwloc.h>

#include <algorithm>
#include <memory>

namespace fathom::variance {

Places::Places(const char* synthetic) {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0) {
        return;
    }
    const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> owner(topology,
                                                                            hwloc_topology_destroy);
    // fathomd may be confined to other cores than the jobs, and must not visit theirs to probe
    // them.
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (synthetic != nullptr) {
        hwloc_topology_set_synthetic(topology, synthetic);
    }
    if (hwloc_topology_load(topology) != 0) {
        return;
    }
    hwloc_obj_t cpu = nullptr;
    while ((cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu)) != nullptr) {
        const auto number_of = [&](hwloc_obj_type_t type) {
            const hwloc_obj* above = hwloc_get_ancestor_obj_by_type(topology, type, cpu);
            return above != nullptr ? static_cast<std::int32_t>(above->logical_index) : -1;
        };
        by_cpu_.resize(std::max<std::size_t>(by_cpu_.size(), cpu->os_index + 1));
        by_cpu_[cpu->os_index] = {number_of(HWLOC_OBJ_PACKAGE), number_of(HWLOC_OBJ_CORE)};
    }
}

std::string Places::name_of(std::uint32_t cpu) const {
    if (core_of(cpu) < 0) {
        return fmt::format("CPU {}", cpu);
    }
    return fmt::format("socket {}, core {}", std::max(by_cpu_[cpu].socket, 0), core_of(cpu));
}

std::int32_t Places::core_of(std::uint32_t cpu) const {
    return cpu < by_cpu_.size() ? by_cpu_[cpu].core : -1;
}

} // namespace fathom::variance

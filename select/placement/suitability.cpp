#include "select/placement/suitability.hpp"

namespace fathom::select {
namespace {

// How many of the node's free devices average jobs could not use once `taken` is gone. A device is
// never granted more than its even part of the node, or greedy jobs would make them all look lost.
Amount stranded(const NodeState& node, const Demand& taken, const DeviceNeeds::Device& device) {
    const Amount devices = node.free[device.id] - amount_in(taken, device.id);
    const auto installed = static_cast<double>(node.capacity[device.id]);
    Amount usable = devices;
    for (ResourceId resource = 0; resource < node.capacity.size(); ++resource) {
        const double each = std::min(device.totals[resource] / device.totals[device.id],
                                     static_cast<double>(node.capacity[resource]) / installed);
        if (each > 0) {
            const auto left = static_cast<double>(node.free[resource] - amount_in(taken, resource));
            usable = std::min(usable, static_cast<Amount>(std::min(left / each + 1e-6, installed)));
        }
    }
    return devices - usable;
}

} // namespace

DeviceNeeds::DeviceNeeds(std::span<const ResourceId> devices, std::size_t resources)
    : is_device_(resources) {
    for (const ResourceId id : devices) {
        devices_.push_back({id, std::vector<double>(resources)});
        is_device_[id] = true;
    }
}

bool DeviceNeeds::count(const Demand& demand, double times) {
    bool uses_any = false;
    for (Device& device : devices_) {
        if (amount_in(demand, device.id) <= 0) {
            continue;
        }
        uses_any = true;
        for (const Need& need : demand) {
            if (need.resource == device.id || !is_device_[need.resource]) {
                device.totals[need.resource] += times * static_cast<double>(need.amount);
            }
        }
    }
    return uses_any;
}

Suitability suitability(const NodeState& node, const Demand& need, const DeviceNeeds& wanted) {
    if (!fits(need, node.free)) {
        return Suitability::unfit;
    }
    Suitability worst = Suitability::clear;
    for (const DeviceNeeds::Device& device : wanted.devices()) {
        if (node.capacity[device.id] <= 0) {
            continue;
        }
        const bool uses = amount_in(need, device.id) > 0;
        const bool in_demand = device.totals[device.id] > 0;
        if (in_demand && stranded(node, need, device) > stranded(node, {}, device)) {
            worst = std::max(worst, uses ? Suitability::strands_own : Suitability::strands_devices);
        } else if (!uses) {
            worst = std::max(worst, Suitability::beside_devices);
        }
    }
    return worst;
}

} // namespace fathom::select

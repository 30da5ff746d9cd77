// Judges a node for a job by the devices (GPUs, FPGA slots) that the job would strand there: those
// left free without the CPUs or memory that a job needs to use them.
#pragma once

#include "select/resources.hpp"

namespace fathom::select {

// What the jobs that use each kind of device need beside it, on average.
class DeviceNeeds {
public:
    DeviceNeeds() = default;
    DeviceNeeds(std::span<const ResourceId> devices, std::size_t resources);

    // Counts a pending or running job so many times more. Returns whether it uses a device: one
    // that does not changes nothing.
    bool count(const Demand& demand, double times);

    struct Device {
        ResourceId id = 0;
        std::vector<double> totals; // of each resource, over the jobs that use this device
    };

    [[nodiscard]] std::span<const Device> devices() const { return devices_; }

private:
    std::vector<Device> devices_;
    std::vector<bool> is_device_;
};

// Each has one amount for every resource.
struct NodeState {
    std::span<const Amount> capacity;
    std::span<const Amount> free;
};

// The best first.
enum class Suitability {
    clear,           // the node has no kind of device that the job does not use
    beside_devices,  // it has, but the free ones stay usable
    strands_own,     // the job leaves devices of a kind that it uses itself unusable
    strands_devices, // the job uses none of a kind of device that others want, and strands some
    unfit,           // the job does not fit now
};

// `need` is what the job would take on this node.
Suitability suitability(const NodeState& node, const Demand& need, const DeviceNeeds& wanted);

} // namespace fathom::select

// A simulated list of unlike nodes: what is free on each, and where a job would go.
#pragma once

#include "select/placement/suitability.hpp"
#include "select/workload.hpp"

#include <optional>
#include <unordered_map>

namespace fathom::select {

enum class Placing {
    first_fit,       // nodes in the order of the list
    sparing,         // the most suitable nodes first
    never_stranding, // as sparing, but the job waits rather than strand devices that others want
};

// A job is cut into equal pieces: one for each of its nodes or, if any number of nodes will do,
// as many as the smallest of its needs.
struct Allocation {
    struct Part {
        NodeIndex node = 0;
        Amount pieces = 0;
    };

    Demand piece;
    std::vector<Part> parts;
};

// A row of amounts for each node.
class NodeAmounts {
public:
    NodeAmounts() = default;
    NodeAmounts(std::span<const Node> nodes, std::size_t resources);

    [[nodiscard]] std::span<const Amount> of(NodeIndex node) const;
    void take(const Allocation& allocation) { add(allocation, -1); }
    void release(const Allocation& allocation) { add(allocation, 1); }

    // Lowers each amount to the other's, where that is less.
    void limit_to(const NodeAmounts& other);

private:
    void add(const Allocation& allocation, Amount times);

    std::size_t resources_ = 0;
    Amounts amounts_;
};

class Layout {
public:
    // Takes the workload's machine. Every resource on a node but cpu, mem and node is a device.
    explicit Layout(const Workload& workload);

    [[nodiscard]] bool is_on_nodes(ResourceId resource) const { return on_nodes_[resource]; }
    [[nodiscard]] bool could_ever_place(const Job& job) const;

    // Whether the job would fit, if this much were free.
    [[nodiscard]] bool has_room(const Job& job, const NodeAmounts& free) const;

    // Whether the job lacks room wherever `other` does.
    [[nodiscard]] bool needs_as_much(const Job& job, const Job& other) const;

    // Where the job would go, if this much were free.
    [[nodiscard]] std::optional<Allocation> place(const Job& job, const NodeAmounts& free,
                                                  Placing placing) const;

    void submit(const Job& job);
    [[nodiscard]] bool start(const Job& job, const Allocation& allocation); // false: overbooked
    void end(const Job& job);

    [[nodiscard]] const NodeAmounts& free() const { return free_; }
    [[nodiscard]] const Allocation& allocation_of(const Job& running) const {
        return allocations_.at(running.id);
    }

private:
    struct Cut;

    [[nodiscard]] Amount pieces_of(const Job& job) const;
    [[nodiscard]] Cut cut(const Job& job) const;
    [[nodiscard]] std::optional<Allocation> fill(const Cut& cut, const NodeAmounts& free,
                                                 std::span<const Suitability> passes) const;

    std::vector<Partition> partitions_;
    std::vector<NodeIndex> all_nodes_;
    std::vector<bool> on_nodes_; // of each resource
    NodeAmounts capacity_;
    NodeAmounts free_;
    DeviceNeeds wanted_;
    std::unordered_map<JobId, Allocation> allocations_;
};

} // namespace fathom::select

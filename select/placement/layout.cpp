#include "select/placement/layout.hpp"

#include <array>
#include <numeric>
#include <utility>

namespace fathom::select {
namespace {

constexpr std::array best_first{Suitability::clear, Suitability::beside_devices,
                                Suitability::strands_own, Suitability::strands_devices};
constexpr auto without_stranding = std::span(best_first).first<best_first.size() - 1>();
constexpr auto any_node = std::span(best_first).last<1>();

Amount piece_of(Amount whole, Amount pieces) {
    return (whole + pieces - 1) / pieces;
}

Demand times(Demand demand, Amount factor) {
    for (Need& need : demand) {
        need.amount *= factor;
    }
    return demand;
}

} // namespace

NodeAmounts::NodeAmounts(std::span<const Node> nodes, std::size_t resources)
    : resources_(resources) {
    for (const Node& node : nodes) {
        const std::size_t row_end = amounts_.size() + resources;
        amounts_.insert(amounts_.end(), node.capacity.begin(), node.capacity.end());
        amounts_.resize(row_end);
    }
}

std::span<const Amount> NodeAmounts::of(NodeIndex node) const {
    return std::span(amounts_).subspan(node * resources_, resources_);
}

void NodeAmounts::add(const Allocation& allocation, Amount times) {
    for (const Allocation::Part& part : allocation.parts) {
        for (const Need& need : allocation.piece) {
            amounts_[part.node * resources_ + need.resource] += times * part.pieces * need.amount;
        }
    }
}

void NodeAmounts::limit_to(const NodeAmounts& other) {
    std::ranges::transform(amounts_, other.amounts_, amounts_.begin(), std::ranges::min);
}

struct Layout::Cut {
    Demand piece;
    Amount pieces = 0;
    Amount most_on_a_node = 0;
    std::span<const NodeIndex> nodes;

    [[nodiscard]] Amount room_in(std::span<const Amount> free) const {
        if (!fits(piece, free)) {
            return 0;
        }
        Amount room = most_on_a_node;
        for (std::size_t index = 0; room > 1 && index < piece.size(); ++index) {
            room = std::min(room, free[piece[index].resource] / piece[index].amount);
        }
        return room;
    }
};

Layout::Layout(const Workload& workload)
    : partitions_(workload.partitions), all_nodes_(workload.nodes.size()),
      on_nodes_(workload.resources.size()), capacity_(workload.nodes, workload.resources.size()),
      free_(capacity_) {
    std::iota(all_nodes_.begin(), all_nodes_.end(), 0);
    std::vector<ResourceId> devices;
    for (ResourceId id = 0; id < workload.resources.size(); ++id) {
        on_nodes_[id] = std::ranges::any_of(
            all_nodes_, [&](NodeIndex node) { return capacity_.of(node)[id] > 0; });
        const std::string& name = workload.resources[id].name;
        if (on_nodes_[id] && name != "cpu" && name != "mem" && name != "node") {
            devices.push_back(id);
        }
    }
    wanted_ = DeviceNeeds(devices, workload.resources.size());
}

Amount Layout::pieces_of(const Job& job) const {
    if (job.nodes > 0) {
        return job.nodes;
    }
    Amount pieces = INT32_MAX;
    for (const Need& need : job.demand) {
        if (on_nodes_[need.resource] && need.amount > 0) {
            pieces = std::min(pieces, need.amount);
        }
    }
    return pieces;
}

bool Layout::needs_as_much(const Job& job, const Job& other) const {
    if (job.partition != other.partition || (job.nodes == 0 && other.nodes > 0)) {
        return false;
    }
    const Amount pieces = pieces_of(job);
    const Amount others = pieces_of(other);
    return pieces >= others && std::ranges::all_of(other.demand, [&](const Need& need) {
               return !on_nodes_[need.resource] ||
                      piece_of(amount_in(job.demand, need.resource), pieces) >=
                          piece_of(need.amount, others);
           });
}

Layout::Cut Layout::cut(const Job& job) const {
    Cut cut{.nodes =
                job.partition == any_partition ? all_nodes_ : partitions_[job.partition].nodes};
    std::ranges::copy_if(job.demand, std::back_inserter(cut.piece), [&](const Need& need) {
        return on_nodes_[need.resource] && need.amount > 0;
    });
    if (cut.piece.empty()) {
        return cut;
    }
    cut.pieces = pieces_of(job);
    cut.most_on_a_node = job.nodes > 0 ? 1 : cut.pieces;
    for (Need& need : cut.piece) {
        need.amount = piece_of(need.amount, cut.pieces);
    }
    return cut;
}

bool Layout::has_room(const Job& job, const NodeAmounts& free) const {
    const Cut whole = cut(job);
    Amount left = whole.pieces;
    for (std::size_t index = 0; left > 0 && index < whole.nodes.size(); ++index) {
        left -= whole.room_in(free.of(whole.nodes[index]));
    }
    return left <= 0;
}

bool Layout::could_ever_place(const Job& job) const {
    return has_room(job, capacity_);
}

// Each pass gives every node as many more pieces as it can take at that pass's suitability.
std::optional<Allocation> Layout::fill(const Cut& cut, const NodeAmounts& free,
                                       std::span<const Suitability> passes) const {
    std::vector<Amount> given(cut.nodes.size());
    Amount left = cut.pieces;
    for (const Suitability worst : passes) {
        for (std::size_t index = 0; left > 0 && index < cut.nodes.size(); ++index) {
            const NodeState node{capacity_.of(cut.nodes[index]), free.of(cut.nodes[index])};
            Amount pieces = std::min(cut.room_in(node.free), given[index] + left);
            while (pieces > given[index] &&
                   suitability(node, times(cut.piece, pieces), wanted_) > worst) {
                pieces = std::midpoint(given[index], pieces);
            }
            left -= pieces - std::exchange(given[index], pieces);
        }
    }
    if (left > 0) {
        return std::nullopt;
    }
    Allocation allocation{.piece = cut.piece};
    for (std::size_t index = 0; index < given.size(); ++index) {
        if (given[index] > 0) {
            allocation.parts.push_back({cut.nodes[index], given[index]});
        }
    }
    return allocation;
}

std::optional<Allocation> Layout::place(const Job& job, const NodeAmounts& free,
                                        Placing placing) const {
    if (!has_room(job, free)) {
        return std::nullopt;
    }
    const Cut whole = cut(job);
    if (placing == Placing::first_fit || wanted_.devices().empty()) {
        return fill(whole, free, any_node);
    }
    auto allocation = fill(whole, free, without_stranding);
    // Waiting is no use to a job that would strand devices even on the empty machine.
    if (allocation ||
        (placing == Placing::never_stranding && fill(whole, capacity_, without_stranding))) {
        return allocation;
    }
    return fill(whole, free, best_first);
}

void Layout::submit(const Job& job) {
    wanted_.add(job.demand);
}

bool Layout::start(const Job& job, const Allocation& allocation) {
    free_.take(allocation);
    allocations_.emplace(job.id, allocation);
    return std::ranges::all_of(allocation.parts, [&](const Allocation::Part& part) {
        return std::ranges::min(free_.of(part.node)) >= 0;
    });
}

void Layout::end(const Job& job) {
    free_.release(allocations_.extract(job.id).mapped());
    wanted_.remove(job.demand);
}

} // namespace fathom::select

// What is free on each node: to tell which jobs fit nowhere although the pools have room, and to
// keep jobs off the nodes where they would strand devices that other jobs want.
#pragma once

#include "select/live/view.hpp"
#include "select/placement/suitability.hpp"

#include <map>
#include <unordered_set>

namespace fathom::live {

// A job's request, as equal pieces that each lie on one node.
struct Shape {
    std::uint32_t partition = 0;
    Amount pieces = 1;
    bool packs = false; // a node takes as many pieces as fit, not just one
    bool whole_nodes = false;
    bool may_strand = false;
    std::vector<std::pair<Kind, Amount>> each;

    auto operator<=>(const Shape&) const = default;
};

class NodeTable {
public:
    explicit NodeTable(const View& view);

    [[nodiscard]] bool has_devices() const { return !wanted_.devices().empty(); }

    [[nodiscard]] bool manages(std::uint32_t partition) const {
        return partition < managed_.size() && managed_[partition];
    }

    // The job has waited too long to be kept off any node.
    void let_strand(std::uint32_t job_id) { overdue_.insert(job_id); }

    [[nodiscard]] Shape shape_of(const JobView& job, std::span<const Use> request) const;

    // Whether enough nodes could take the job now. Jobs of one shape are judged once.
    bool has_room_for(const Shape& shape);

    // The sets of nodes to offer the stock plugin in turn, each wider than the last. For a
    // reservation there is one, without the busy nodes whose devices the job would keep idle.
    enum class For { start, reservation };
    [[nodiscard]] std::vector<std::vector<NodeIndex>>
    offers(const Shape& shape, std::span<const NodeIndex> candidates, For purpose) const;

    // Keeps the table true between passes. A negative amount comes free.
    void take(std::span<const Use> uses);

private:
    enum class When { now, empty };

    struct Fit {
        select::Suitability verdict;
        Amount pieces;
    };

    // The pieces that some nodes could take.
    struct Supply {
        Amount all = 0;
        Amount most = 0; // of one node

        void add(Amount pieces) {
            all += pieces;
            most = std::max(most, pieces);
        }
    };

    [[nodiscard]] Fit judge(const Shape& shape, NodeIndex node, When when) const;
    [[nodiscard]] bool may_strand(const Shape& shape, Supply stranding) const;

    std::size_t kind_count_;
    std::vector<bool> is_judged_;  // by kind
    std::vector<Amount> capacity_; // by node, then by kind
    std::vector<Amount> free_;
    std::vector<bool> managed_; // by partition, as are the next two
    std::vector<std::vector<NodeIndex>> usable_;
    std::vector<std::vector<NodeIndex>> open_; // those of them with a free CPU
    select::DeviceNeeds wanted_;
    bool devices_awaited_ = false;
    std::unordered_set<std::uint32_t> overdue_;
    std::map<Shape, bool> room_;
    mutable select::Demand need_;
};

} // namespace fathom::live

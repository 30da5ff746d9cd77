// What is free on each node: to tell which jobs fit nowhere although the pools have room, and to
// keep jobs off the nodes where they would strand devices that other jobs want.
#pragma once

#include "select/live/view.hpp"
#include "select/node_set.hpp"
#include "select/placement/suitability.hpp"

#include <map>

namespace fathom::live {

// A job's request, as equal pieces that each lie on one node.
struct Shape {
    std::uint32_t partition = 0;
    Amount pieces = 1;
    bool packs = false; // a node takes as many pieces as fit, not just one
    bool whole_nodes = false;
    bool preempts = false;
    bool is_steered = true; // false: where it goes is for Slurm alone to say
    bool may_strand = false;
    std::vector<std::pair<Kind, Amount>> each;

    auto operator<=>(const Shape&) const = default;
};

class NodeTable {
public:
    NodeTable() = default;
    explicit NodeTable(const Machine& machine);

    [[nodiscard]] bool has_devices() const { return !wanted_.devices().empty(); }

    [[nodiscard]] bool manages(std::uint32_t partition) const {
        return partition < managed_.size() && managed_[partition];
    }

    // These jobs have waited too long to be kept off any node.
    void let_strand(std::span<const std::uint32_t> ids) { overdue_.assign(ids.begin(), ids.end()); }
    [[nodiscard]] const std::vector<std::uint32_t>& overdue() const { return overdue_; }
    [[nodiscard]] bool is_overdue(std::uint32_t job_id) const {
        return std::ranges::count(overdue_, job_id) > 0;
    }

    // Nor are these kept off any: a job that wants devices must yield to them.
    void let_lead(std::vector<std::uint32_t> ids);
    [[nodiscard]] bool wants_devices(std::span<const Use> request) const;

    // It holds until the next call.
    const Shape& shape_of(const JobView& job, std::span<const Use> request) const;

    // Whether enough nodes could take the job now. Jobs of one shape are judged once.
    bool has_room_for(const JobView& job, std::span<const Use> request);

    // How many of the partition's nodes have a CPU to give, up to `most`.
    [[nodiscard]] Amount open_nodes(std::uint32_t partition, Amount most) const;

    // The sets of nodes to offer the stock plugin in turn, each wider than the last. For a
    // reservation there is one, without the busy nodes whose devices the job would keep idle.
    enum class For { start, reservation };
    [[nodiscard]] std::vector<std::vector<NodeIndex>>
    offers(const Shape& shape, std::span<const NodeIndex> candidates, For purpose) const;

    // A running job's allocation. With negative amounts, or a negative sign, it comes free.
    void take(const JobView& job, std::span<const Use> uses, Amount sign = 1);

    // Counts a job, or with a negative sign no longer, among those that show what devices need.
    void count(const JobView& job, std::span<const Use> uses, bool is_pending, int sign);

private:
    enum class When { now, empty };

    struct Fit {
        select::Suitability verdict;
        Amount pieces;
    };

    // The pieces that the nodes could take on which the job would strand devices.
    struct Stranding {
        Amount all = 0;
        Amount most = 0; // of one node
        std::uint64_t lightest = UINT64_MAX;

        void add(Amount pieces, std::uint64_t weight) {
            all += pieces;
            most = std::max(most, pieces);
            lightest = std::min(lightest, weight);
        }
    };

    [[nodiscard]] std::span<const Amount> row(const std::vector<Amount>& table,
                                              NodeIndex node) const {
        return std::span(table).subspan(node * kind_count_, kind_count_);
    }
    [[nodiscard]] std::uint64_t weight_of(NodeIndex node) const {
        return node < weights_.size() ? weights_[node] : 0;
    }
    [[nodiscard]] Fit judge(const Shape& shape, NodeIndex node, When when) const;
    [[nodiscard]] bool has_clean_room(const Shape& shape, When when, std::uint64_t heaviest) const;
    [[nodiscard]] bool may_strand(const Shape& shape, Stranding stranding) const;

    std::size_t kind_count_ = 0;
    std::vector<bool> is_judged_;  // by kind
    std::vector<Amount> capacity_; // by node, then by kind, as are the next two
    std::vector<Amount> free_;
    std::vector<Amount> firmly_free_; // with what preemptible jobs hold
    std::vector<std::uint64_t> weights_;
    std::vector<bool> managed_; // by partition, as is the next
    std::vector<select::NodeSet> usable_;
    select::NodeSet open_; // those with a CPU that is firmly free
    bool has_topology_ = false;
    bool judges_any_ = false;

    select::DeviceNeeds wanted_;
    Amount awaiting_devices_ = 0; // pending jobs
    Amount preemptible_cpus_ = 0;
    std::vector<std::uint32_t> overdue_;
    std::vector<std::uint32_t> leading_; // ascending
    std::map<Shape, bool> room_;
    mutable Shape shape_;
    mutable select::Demand need_;
};

} // namespace fathom::live

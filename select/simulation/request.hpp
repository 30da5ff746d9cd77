// What a job of a trace asks of the simulated Slurm.
#pragma once

#include "select/node_set.hpp"
#include "select/workload.hpp"

#include <map>

namespace fathom::simulation {

using select::Amount;
using select::Demand;
using select::NodeIndex;
using select::NodeSet;

// What a job needs of one node, once or several times.
struct Piece {
    Demand demand;
    bool packs = false;    // a node takes as many as fit, not just one
    bool is_whole = false; // the node must be idle, and the job gets all its CPUs

    bool operator==(const Piece&) const = default;
};

// A job is cut into equal pieces: one for each of its nodes or, if any number of nodes will do, as
// many as the smallest of its needs.
struct Request {
    Piece piece;
    Amount pieces = 0; // 0: it needs no node
    Demand pooled;     // what it needs that no node has
    const NodeSet* eligible = nullptr;

    std::uint32_t partition = 0; // one past the site's last: any node
    std::uint16_t tier = 0;

    // As in live::JobView.
    std::uint64_t prey = 0;
    std::uint64_t victims = 0;
    select::PreemptMode when_preempted{};
    std::uint32_t worth = 0;      // the lowest is preempted first
    std::uint32_t preemptors = 0; // how many QOS may preempt it, which puts it behind them
};

class Requests {
public:
    // The workload must outlive it.
    explicit Requests(const select::Workload& workload);

    [[nodiscard]] bool is_on_nodes(select::ResourceId resource) const {
        return on_nodes_[resource];
    }

    // The CPUs, or else the resource that counts nodes, or else any that nodes have.
    [[nodiscard]] select::ResourceId anchor() const { return anchor_; }

    // With `in_reservation` false, as if the job named none.
    void cut(const select::PastJob& job, bool in_reservation, Request& request);

    [[nodiscard]] const NodeSet& nodes_of_partition(std::uint32_t partition) const {
        return partitions_[partition];
    }
    [[nodiscard]] const NodeSet& nodes_of_reservation(std::uint32_t reservation) const {
        return reservations_[reservation];
    }

private:
    // A partition or a QOS, whichever preemption goes by.
    struct PreemptClass {
        std::uint64_t prey = 0;
        std::uint64_t victims = 0;
        select::PreemptMode mode{};
        std::uint32_t worth = 0;
        std::uint32_t preemptors = 0;
    };

    void find_preempt_classes();
    const NodeSet& eligible_for(std::uint32_t partition, std::uint32_t constraint,
                                std::uint32_t reservation);

    const select::Workload* workload_;
    std::vector<bool> on_nodes_;
    select::ResourceId anchor_ = 0;
    select::ResourceId node_resource_ = select::none;
    std::vector<NodeSet> partitions_;
    std::vector<NodeSet> reservations_;
    std::map<std::array<std::uint32_t, 3>, NodeSet> narrowed_;
    std::vector<PreemptClass> classes_;
};

} // namespace fathom::simulation

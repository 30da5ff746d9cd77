// Turns nodes and partitions into the pooled resources that a policy plans with.
//
// Each distinct set of nodes among the partitions has a pool of each kind that its nodes have.
// Licenses and burst buffers have one pool for the cluster.
#pragma once

#include "select/live/view.hpp"

namespace fathom::live {

class Pools {
public:
    explicit Pools(const View& view);

    [[nodiscard]] const std::vector<select::Resource>& resources() const { return resources_; }

    // The partition whose nodes hold the pool, or "" for one of the whole cluster.
    [[nodiscard]] std::string_view place_of(select::ResourceId resource) const;

    // Partitions that share nodes, directly or through others, have the same domain.
    [[nodiscard]] std::uint32_t domain_of(std::uint32_t partition) const;
    [[nodiscard]] std::size_t domain_count() const { return sets_.size(); }

    // Adds what a job would take from its partition, and from those that contain it.
    void add_request(const JobView& job, std::span<const Use> uses, select::Demand& demand) const;

    // Adds what a running job holds. A shared node counts as held by the first job to name it, so
    // call this for the job that ends last first.
    void add_allocation(std::span<const Use> uses, select::Demand& demand);

private:
    using SetIndex = std::uint32_t;
    static constexpr select::ResourceId no_pool = UINT32_MAX;

    struct NodeSet {
        const PartitionView* partition = nullptr; // the first that has these nodes
        std::vector<select::ResourceId> pools;    // by kind
        std::vector<SetIndex> within;             // the sets that contain it, itself too
        SetIndex domain = 0;
        Amount fewest_cpus = 0; // of one node
        Amount most_cpus = 0;
    };

    void find_sets();
    void relate_sets();
    void add_capacity(const Use& use);
    select::Resource& pool_at(select::ResourceId& slot, Kind kind, std::string_view place);

    const View& view_;
    std::vector<NodeSet> sets_;
    std::vector<SetIndex> set_of_partition_;
    std::vector<std::vector<SetIndex>> sets_of_node_;
    std::vector<select::ResourceId> cluster_pools_; // by kind
    std::vector<select::Resource> resources_;
    std::vector<std::string_view> places_;
    std::vector<bool> held_; // by node
};

} // namespace fathom::live

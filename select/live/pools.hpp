// Turns nodes and partitions into the pooled resources that a policy plans with.
//
// Each distinct set of nodes among the partitions has a pool of each kind that its nodes have. Jobs
// that may preempt have further such pools, in which what their victims hold is free. Licenses and
// burst buffers have one pool for the cluster.
#pragma once

#include "select/job.hpp"
#include "select/live/view.hpp"

namespace fathom::live {

// Where a job may run, and whom it may preempt there.
struct Access {
    std::uint32_t partition = 0;
    std::uint64_t victims = 0;

    bool operator==(const Access&) const = default;
};

class Pools {
public:
    Pools() = default;
    Pools(const Machine& machine, std::span<const Access> preemptors);

    [[nodiscard]] const std::vector<select::Resource>& resources() const { return resources_; }

    // Below 0 where a partition is oversubscribed.
    [[nodiscard]] const select::Amounts& free() const { return free_; }

    // The partition whose nodes hold the pool, or "" for one of the whole cluster.
    [[nodiscard]] std::string_view place_of(select::ResourceId pool) const { return places_[pool]; }

    // The pool of the same nodes and kind for the jobs that preempt nobody.
    [[nodiscard]] select::ResourceId plain(select::ResourceId pool) const {
        return pool < plain_.size() ? plain_[pool] : pool;
    }

    // Partitions that share nodes, directly or through others, have the same domain.
    [[nodiscard]] std::uint32_t domain_of(std::uint32_t partition) const {
        return scopes_[scope_of_partition_[partition]].domain;
    }
    [[nodiscard]] std::size_t domain_count() const { return scopes_.size(); }

    [[nodiscard]] bool is_cluster_wide(Kind kind) const { return cluster_pools_[kind] != no_pool; }

    // Adds what a job would take from its partition, and from those that contain it.
    void add_request(const JobView& job, std::span<const Use> uses, select::Demand& demand) const;

    // Keeps a running job's demand true from hold() to release(), so the job must not move. A
    // shared node counts as held by the job on it that ends last.
    void hold(const JobView& view, std::span<const Use> uses, select::Job& job);
    void release(std::span<const Use> uses, select::Job& job);

private:
    using ScopeIndex = std::uint32_t;
    static constexpr select::ResourceId no_pool = UINT32_MAX;

    // A set of nodes, as the jobs with these victims find it.
    struct Scope {
        std::uint32_t partition = 0; // the first that has these nodes
        std::uint64_t victims = 0;
        std::vector<select::ResourceId> pools; // by kind
        std::vector<ScopeIndex> within;        // the scopes that have all its nodes, itself too
        ScopeIndex domain = 0;
        Amount fewest_cpus = 0; // of one node
        Amount most_cpus = 0;
    };

    struct Occupant {
        select::Job* job = nullptr;
        Timestamp deadline;
        std::uint64_t prey = 0;
    };

    struct Membership {
        ScopeIndex scope = 0;
        select::Job* holder = nullptr;
    };

    struct NodeUse {
        bool usable = false;
        std::vector<Membership> memberships;
        std::vector<Occupant> occupants;
    };

    ScopeIndex scope_for(const Machine& machine, Access access);
    void relate_scopes(const Machine& machine);
    void add_capacity(const Machine& machine, const Use& use);
    select::Resource& pool_at(select::ResourceId& slot, const std::string& kind,
                              std::string_view place);
    void charge(select::Job* job, select::ResourceId pool, Amount amount);
    void find_holders(NodeUse& node);

    std::vector<Scope> scopes_;
    std::vector<ScopeIndex> scope_of_partition_;
    std::vector<NodeUse> nodes_;
    std::vector<select::ResourceId> cluster_pools_; // by kind
    std::vector<select::Resource> resources_;
    select::Amounts free_;
    std::vector<std::string> places_;
    std::vector<select::ResourceId> plain_;
};

} // namespace fathom::live

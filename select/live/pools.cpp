// Turns nodes and partitions into the pooled resources that a policy plans with.
#include "select/live/pools.hpp"

#include <algorithm>
#include <numeric>

namespace fathom::live {

Pools::Pools(const Machine& machine, std::span<const Access> preemptors)
    : nodes_(machine.nodes.size()), cluster_pools_(machine.kinds.size(), no_pool) {
    for (NodeIndex node = 0; node < nodes_.size(); ++node) {
        nodes_[node].usable = machine.nodes[node].usable;
    }
    for (std::uint32_t partition = 0; partition < machine.partitions.size(); ++partition) {
        scope_of_partition_.push_back(scope_for(machine, {partition, 0}));
    }
    for (const Access& access : preemptors) {
        scope_for(machine, access);
    }
    relate_scopes(machine);
    for (const Use& use : machine.capacities) {
        add_capacity(machine, use);
    }
    free_ = select::capacities(resources_);

    plain_.resize(resources_.size());
    std::iota(plain_.begin(), plain_.end(), 0);
    for (const Scope& scope : scopes_) {
        for (Kind kind = 0; kind < scope.pools.size(); ++kind) {
            if (scope.pools[kind] != no_pool) {
                plain_[scope.pools[kind]] =
                    scopes_[scope_of_partition_[scope.partition]].pools[kind];
            }
        }
    }
}

Pools::ScopeIndex Pools::scope_for(const Machine& machine, Access access) {
    const std::vector<NodeIndex>& nodes = machine.partitions[access.partition].nodes;
    const auto same = std::ranges::find_if(scopes_, [&](const Scope& scope) {
        return scope.victims == access.victims &&
               machine.partitions[scope.partition].nodes == nodes;
    });
    const auto index = static_cast<ScopeIndex>(same - scopes_.begin());
    if (index == scopes_.size()) {
        scopes_.push_back({.partition = access.partition,
                           .victims = access.victims,
                           .pools = std::vector(machine.kinds.size(), no_pool),
                           .domain = index});
        for (const NodeIndex node : nodes) {
            nodes_[node].memberships.push_back({index});
        }
    }
    return index;
}

void Pools::relate_scopes(const Machine& machine) {
    std::vector<std::size_t> shared;
    for (Scope& scope : scopes_) {
        const std::vector<NodeIndex>& nodes = machine.partitions[scope.partition].nodes;
        shared.assign(scopes_.size(), 0);
        for (const NodeIndex node : nodes) {
            for (const Membership& other : nodes_[node].memberships) {
                ++shared[other.scope];
            }
        }
        for (ScopeIndex other = 0; other < scopes_.size(); ++other) {
            if (shared[other] == 0) {
                continue;
            }
            if (shared[other] == nodes.size()) {
                scope.within.push_back(other);
            }
            const ScopeIndex joined = scopes_[other].domain;
            const ScopeIndex own = scope.domain;
            for (Scope& member : scopes_) {
                member.domain = member.domain == joined ? own : member.domain;
            }
        }
    }
}

select::Resource& Pools::pool_at(select::ResourceId& slot, const std::string& kind,
                                 std::string_view place) {
    if (slot == no_pool) {
        slot = static_cast<select::ResourceId>(resources_.size());
        resources_.push_back({.name = kind});
        places_.emplace_back(place);
    }
    return resources_[slot];
}

void Pools::add_capacity(const Machine& machine, const Use& use) {
    const std::string& kind = machine.kinds[use.kind];
    if (use.node == no_node) {
        pool_at(cluster_pools_[use.kind], kind, "").capacity += use.amount;
        return;
    }
    for (const Membership& membership : nodes_[use.node].memberships) {
        Scope& scope = scopes_[membership.scope];
        pool_at(scope.pools[use.kind], kind, machine.partitions[scope.partition].name).capacity +=
            nodes_[use.node].usable ? use.amount : 0;
        if (use.kind == cpu_kind) {
            scope.fewest_cpus =
                scope.most_cpus == 0 ? use.amount : std::min(scope.fewest_cpus, use.amount);
            scope.most_cpus = std::max(scope.most_cpus, use.amount);
        }
    }
}

void Pools::add_request(const JobView& job, std::span<const Use> uses,
                        select::Demand& demand) const {
    const Scope& own = scopes_[scope_of_partition_[job.partition]];
    const Amount cpus = total_of(uses, cpu_kind);
    const Amount largest = std::max<Amount>(own.most_cpus, 1);
    const Amount nodes = std::max(total_of(uses, node_kind), (cpus + largest - 1) / largest);
    // The pool of nodes counts idle ones, which only a job that fills its nodes has to wait for.
    const bool whole = job.whole_nodes || cpus == total_of(uses, node_kind) * largest;
    for (const Use& use : uses) {
        Amount amount = use.amount;
        if (use.kind == node_kind) {
            amount = whole ? nodes : 0;
        } else if (use.kind == cpu_kind && whole) {
            amount = std::max(cpus, nodes * own.fewest_cpus);
        }
        if (is_cluster_wide(use.kind)) {
            select::add_need(demand, cluster_pools_[use.kind], amount);
        }
        for (const ScopeIndex index : own.within) {
            // The job need not fit in a pool that its victims fill, and takes nothing from one of
            // those who may preempt it.
            const Scope& scope = scopes_[index];
            if (scope.pools[use.kind] != no_pool && (job.victims & ~scope.victims) == 0 &&
                ((job.prey_for(use.kind) & scope.victims) == 0 || scope.victims == job.victims)) {
                select::add_need(demand, scope.pools[use.kind], amount);
            }
        }
    }
}

void Pools::charge(select::Job* job, select::ResourceId pool, Amount amount) {
    if (job != nullptr && pool != no_pool) {
        select::add_need(job->demand, pool, amount);
        free_[pool] -= amount;
    }
}

void Pools::find_holders(NodeUse& node) {
    for (Membership& membership : node.memberships) {
        const Scope& scope = scopes_[membership.scope];
        const auto last = std::ranges::find_if(node.occupants, [&](const Occupant& occupant) {
            return (occupant.prey & scope.victims) == 0;
        });
        select::Job* holder = last != node.occupants.end() ? last->job : nullptr;
        if (holder != membership.holder) {
            charge(std::exchange(membership.holder, holder), scope.pools[node_kind], -1);
            charge(holder, scope.pools[node_kind], 1);
        }
    }
}

void Pools::hold(const JobView& view, std::span<const Use> uses, select::Job& job) {
    for (const Use& use : uses) {
        if (use.node == no_node) {
            charge(&job, cluster_pools_[use.kind], use.amount);
            continue;
        }
        NodeUse& node = nodes_[use.node];
        if (!node.usable) {
            continue;
        }
        if (use.kind == node_kind) {
            const Occupant added{&job, view.start + job.limit, view.prey};
            node.occupants.insert(std::ranges::upper_bound(node.occupants, added.deadline,
                                                           std::greater(), &Occupant::deadline),
                                  added);
            find_holders(node);
            continue;
        }
        for (const Membership& membership : node.memberships) {
            if (const Scope& scope = scopes_[membership.scope];
                (view.prey_for(use.kind) & scope.victims) == 0) {
                charge(&job, scope.pools[use.kind], use.amount);
            }
        }
    }
}

void Pools::release(std::span<const Use> uses, select::Job& job) {
    for (const Use& use : uses) {
        if (use.kind == node_kind && use.node != no_node) {
            NodeUse& node = nodes_[use.node];
            std::erase_if(node.occupants, [&](const Occupant& other) { return other.job == &job; });
            find_holders(node);
        }
    }
    select::release(job.demand, free_);
    job.demand.clear();
}

} // namespace fathom::live

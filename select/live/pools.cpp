// Turns nodes and partitions into the pooled resources that a policy plans with.
#include "select/live/pools.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

void add_need(select::Demand& demand, select::ResourceId resource, Amount amount) {
    if (amount <= 0) {
        return;
    }
    const auto known = std::ranges::find(demand, resource, &select::Need::resource);
    if (known != demand.end()) {
        known->amount += amount;
    } else {
        demand.push_back({resource, amount});
    }
}

Amount amount_of(std::span<const Use> uses, Kind kind) {
    const auto use = std::ranges::find(uses, kind, &Use::kind);
    return use != uses.end() ? use->amount : 0;
}

} // namespace

Pools::Pools(const View& view)
    : view_(view), sets_of_node_(view.usable.size()), cluster_pools_(view.kinds.size(), no_pool),
      held_(view.usable.size()) {
    find_sets();
    relate_sets();
    for (const Use& use : view.capacities) {
        add_capacity(use);
    }
}

void Pools::find_sets() {
    for (const PartitionView& partition : view_.partitions) {
        const auto same = std::ranges::find_if(
            sets_, [&](const NodeSet& set) { return set.partition->nodes == partition.nodes; });
        const auto index = static_cast<SetIndex>(same - sets_.begin());
        set_of_partition_.push_back(index);
        if (index < sets_.size()) {
            continue;
        }
        sets_.push_back({.partition = &partition,
                         .pools = std::vector(view_.kinds.size(), no_pool),
                         .domain = index});
        for (const NodeIndex node : partition.nodes) {
            sets_of_node_[node].push_back(index);
        }
    }
}

void Pools::relate_sets() {
    std::vector<std::size_t> shared;
    for (NodeSet& set : sets_) {
        shared.assign(sets_.size(), 0);
        for (const NodeIndex node : set.partition->nodes) {
            for (const SetIndex other : sets_of_node_[node]) {
                ++shared[other];
            }
        }
        for (SetIndex other = 0; other < sets_.size(); ++other) {
            if (shared[other] == 0) {
                continue;
            }
            if (shared[other] == set.partition->nodes.size()) {
                set.within.push_back(other);
            }
            const SetIndex joined = sets_[other].domain;
            for (NodeSet& member : sets_) {
                member.domain = member.domain == joined ? set.domain : member.domain;
            }
        }
    }
}

select::Resource& Pools::pool_at(select::ResourceId& slot, Kind kind, std::string_view place) {
    if (slot == no_pool) {
        slot = static_cast<select::ResourceId>(resources_.size());
        resources_.push_back({.name = view_.kinds[kind]});
        places_.push_back(place);
    }
    return resources_[slot];
}

void Pools::add_capacity(const Use& use) {
    if (use.node == no_node) {
        pool_at(cluster_pools_[use.kind], use.kind, "").capacity += use.amount;
        return;
    }
    for (const SetIndex index : sets_of_node_[use.node]) {
        NodeSet& set = sets_[index];
        select::Resource& pool = pool_at(set.pools[use.kind], use.kind, set.partition->name);
        pool.capacity += view_.usable[use.node] ? use.amount : 0;
        if (use.kind == cpu_kind) {
            set.fewest_cpus =
                set.most_cpus == 0 ? use.amount : std::min(set.fewest_cpus, use.amount);
            set.most_cpus = std::max(set.most_cpus, use.amount);
        }
    }
}

std::string_view Pools::place_of(select::ResourceId resource) const {
    return places_[resource];
}

std::uint32_t Pools::domain_of(std::uint32_t partition) const {
    return sets_[set_of_partition_[partition]].domain;
}

void Pools::add_request(const JobView& job, std::span<const Use> uses,
                        select::Demand& demand) const {
    const NodeSet& own = sets_[set_of_partition_[job.partition]];
    const Amount cpus = amount_of(uses, cpu_kind);
    const Amount largest = std::max<Amount>(own.most_cpus, 1);
    const Amount nodes = std::max(amount_of(uses, node_kind), (cpus + largest - 1) / largest);
    // The pool of nodes counts idle ones, which only a job that fills its nodes has to wait for.
    const bool whole = job.whole_nodes || cpus == amount_of(uses, node_kind) * largest;
    for (const Use& use : uses) {
        Amount amount = use.amount;
        if (use.kind == node_kind) {
            amount = whole ? nodes : 0;
        } else if (use.kind == cpu_kind && whole) {
            amount = std::max(cpus, nodes * own.fewest_cpus);
        }
        if (cluster_pools_[use.kind] != no_pool) {
            add_need(demand, cluster_pools_[use.kind], amount);
        }
        for (const SetIndex index : own.within) {
            if (const auto pool = sets_[index].pools[use.kind]; pool != no_pool) {
                add_need(demand, pool, amount);
            }
        }
    }
}

void Pools::add_allocation(std::span<const Use> uses, select::Demand& demand) {
    for (const Use& use : uses) {
        if (use.node == no_node) {
            if (cluster_pools_[use.kind] != no_pool) {
                add_need(demand, cluster_pools_[use.kind], use.amount);
            }
            continue;
        }
        if (!view_.usable[use.node] || (use.kind == node_kind && held_[use.node])) {
            continue;
        }
        if (use.kind == node_kind) {
            held_[use.node] = true;
        }
        for (const SetIndex index : sets_of_node_[use.node]) {
            if (const auto pool = sets_[index].pools[use.kind]; pool != no_pool) {
                add_need(demand, pool, use.amount);
            }
        }
    }
}

} // namespace fathom::live

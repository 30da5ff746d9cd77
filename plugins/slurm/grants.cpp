// Works out what select/cons_tres gives a request on an empty partition.
#include "plugins/slurm/grants.hpp"

#include <algorithm>
#include <optional>

namespace fathom::slurm {
namespace {

// On nodes of one type.
struct Offer : Grant {
    const NodeType* type = nullptr;
    bool fits = true;
};

// The CPUs that the job will use, where it may leave threads of its cores idle.
Count cpus_used(const Request& request, Count nodes) {
    const Count of_tasks =
        request.overcommits ? 0 : request.tasks_on(nodes) * request.cpus_per_task;
    Count of_gres = 0;
    for (const Request::Gres& gres : request.gres) {
        of_gres += gres.cpus_each * request.count_on(gres, nodes);
    }
    return std::max({request.min_cpus, nodes * request.cpus_per_node, of_tasks, of_gres});
}

// What a job keeps from others where it uses that many CPUs. No two share a core, even under
// CR_CPU.
Count cpus_held(const Request& request, const NodeType& type, Count used) {
    const Count cores = divided_up(used, std::min(request.threads_used, type.cpus_per_core));
    const Count held = cores * type.cpus_per_core;
    if (!request.whole_sockets) {
        return held;
    }
    const Count sockets = std::max(
        divided_up(held, type.cpus_per_socket),
        request.fills_sockets ? 1 : std::min(cores, divided_up(used, request.cpus_per_task)));
    const Count whole = sockets * type.cpus_per_socket;
    return held <= type.cpus ? std::min(whole, type.cpus)
                             : divided_up(held, type.cpus_per_socket) * type.cpus_per_socket;
}

// Slurm gives each node the least that it must have, and packs the rest.
Count cpus_held(const Request& request, const Offer& grant, Count used) {
    const NodeType& type = *grant.type;
    if (request.whole_nodes) {
        return std::max(used, grant.nodes * type.cpus);
    }
    Count least = std::max(request.cpus_per_node, request.tasks_per_node * request.cpus_per_task);
    for (const Request::Gres& gres : request.gres) {
        least = std::max(least, gres.cpus_each * gres.per_node);
    }
    least = std::min(least, used / grant.nodes);
    const Count threads = std::min(request.threads_used, type.cpus_per_core);
    const Count elsewhere = (grant.nodes - 1) * divided_up(least, threads) * threads;
    return (grant.nodes - 1) * cpus_held(request, type, least) +
           cpus_held(request, type, std::max(used, elsewhere + least) - elsewhere);
}

Count memory_of(const Request& request, const Offer& grant, Count used) {
    const Count threads = grant.type->cpus_per_core;
    const Count cpus = request.whole_cores || request.whole_nodes
                           ? grant.cpus / threads * std::min(request.threads_per_core, threads)
                           : used;
    Count of_gres = 0;
    for (const Request::Gres& gres : request.gres) {
        of_gres +=
            gres.memory_each * (request.whole_nodes ? grant.nodes * grant.type->count_of(gres.kind)
                                                    : request.count_on(gres, grant.nodes));
    }
    if (of_gres != 0 || request.memory_per_cpu != 0) {
        return of_gres != 0 ? of_gres : request.memory_per_cpu * cpus;
    }
    return grant.nodes *
           (request.memory_per_node != 0 ? request.memory_per_node : grant.type->memory);
}

Offer grant_on(const NodeType& type, Count available, const Request& request) {
    const Count threads = std::min(request.threads_used, type.cpus_per_core);
    Count usable =
        std::min<Count>(type.cpus, request.most_cpus_per_node) / type.cpus_per_core * threads;
    if (request.memory_per_cpu != 0 && type.memory != 0) {
        usable = std::min(usable, type.memory / request.memory_per_cpu);
    }
    usable -= usable % request.cpus_per_task;

    Offer grant{{.nodes = request.min_nodes}, &type};
    grant.fits = usable >= request.cpus_per_node;
    if (grant.fits) {
        grant.nodes = std::max(grant.nodes, divided_up(cpus_used(request, grant.nodes), usable));
    }
    for (const Request::Gres& gres : request.gres) {
        const Count each = type.count_of(gres.typed_kind);
        grant.fits = grant.fits && each >= std::max<Count>({gres.per_node, gres.per_task, 1});
        if (grant.fits) {
            grant.nodes =
                std::max(grant.nodes, divided_up(request.count_on(gres, grant.nodes), each));
        }
    }
    const Count most_nodes = std::min(request.max_nodes, available);
    grant.fits = grant.fits && grant.nodes <= most_nodes;
    grant.nodes = std::max(std::min(grant.nodes, most_nodes), request.min_nodes);

    const Count used = cpus_used(request, grant.nodes);
    grant.cpus = cpus_held(request, grant, used);
    grant.memory = memory_of(request, grant, used);
    grant.fits = grant.fits && (type.memory == 0 || grant.memory <= grant.nodes * type.memory);
    return grant;
}

// Of the types that have enough nodes for the job, that on which it gets least.
std::optional<Offer> least_grant(std::span<const NodeGroup> groups, const NodeType* wanted,
                                 const Request& request) {
    const auto size_of = [&](const Offer& grant) {
        return std::tuple(grant.type != wanted, request.whole_nodes ? grant.type->gres.size() : 0,
                          grant.cpus, grant.memory, grant.nodes);
    };
    std::optional<Offer> least;
    for (const auto& [type, count] : groups) {
        const Offer grant = grant_on(*type, count, request);
        if (grant.fits && (!least || size_of(grant) < size_of(*least))) {
            least = grant;
        }
    }
    return least;
}

// For a job that needs nodes of several types: their mean CPUs, and what all have of the rest.
// Returns their number.
Count mix(std::span<const NodeGroup> groups, NodeType& mixed) {
    if (groups.empty()) {
        return UINT32_MAX;
    }
    mixed = *groups.front().type;
    Count nodes = 0;
    Count cpus = 0;
    for (const auto& [type, count] : groups) {
        nodes += count;
        cpus += count * type->cpus;
        mixed.cpus_per_core = std::min(mixed.cpus_per_core, type->cpus_per_core);
        mixed.cpus_per_socket = std::min(mixed.cpus_per_socket, type->cpus_per_socket);
        mixed.memory = std::min(mixed.memory, type->memory);
        for (NodeType::Gres& gres : mixed.gres) {
            gres.count = std::min(gres.count, type->count_of(gres.kind));
        }
    }
    mixed.cpus = cpus / std::max<Count>(nodes, 1);
    return nodes;
}

void add_gres(const Request& request, const Offer& grant, live::Kind gpu_kind,
              std::vector<live::Use>& uses) {
    const std::size_t first_use = uses.size();
    const auto use_of = [&](live::Kind kind) {
        return std::ranges::find(uses.begin() + static_cast<std::ptrdiff_t>(first_use), uses.end(),
                                 kind, &live::Use::kind);
    };
    const auto count_of = [&](live::Kind kind) -> Count {
        return use_of(kind) != uses.end() ? use_of(kind)->amount : 0;
    };
    const auto set = [&](live::Kind kind, Count count) {
        if (use_of(kind) != uses.end()) {
            uses.erase(use_of(kind));
        }
        add_use(uses, kind, live::no_node, count);
    };
    for (const Request::Gres& gres : request.gres) {
        const Count count = request.count_on(gres, grant.nodes);
        set(gres.kind, count_of(gres.kind) + count);
        if (gres.typed_kind != gres.kind) {
            set(gres.typed_kind, count);
        }
    }
    const Count gpus = std::max<Count>(grant.type->count_of(gpu_kind), 1);
    for (const NodeType::Gres& gres : grant.type->gres) {
        const Count asked = count_of(gres.kind);
        if (request.whole_nodes && (asked > 0 || !gres.is_explicit)) {
            set(gres.kind, std::max(asked, grant.nodes * gres.count));
        } else if (gres.is_part) {
            set(gres.kind, asked + gres.count * count_of(gpu_kind) / gpus);
        }
    }
}

} // namespace

Grant add_grant(const Request& request, std::span<const NodeGroup> groups, const NodeType* wanted,
                live::Kind gpu_kind, std::vector<live::Use>& uses) {
    std::optional<Offer> grant = least_grant(groups, wanted, request);
    NodeType mixed;
    if (!grant) {
        const Count nodes = mix(groups, mixed);
        grant = grant_on(mixed, nodes, request);
        if (request.whole_nodes) {
            grant->memory = std::min(grant->memory, grant->nodes * mixed.memory);
        }
    }
    add_use(uses, live::cpu_kind, live::no_node, grant->cpus);
    add_use(uses, live::node_kind, live::no_node, grant->nodes);
    add_use(uses, live::memory_kind, live::no_node, grant->type->memory != 0 ? grant->memory : 0);
    add_gres(request, *grant, gpu_kind, uses);
    return {grant->nodes, grant->cpus, grant->memory};
}

} // namespace fathom::slurm

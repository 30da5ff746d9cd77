// Works out what Slurm will give a pending job, from what it asks for.
#include "plugins/slurm/requests.hpp"

#include <algorithm>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

using Count = std::uint64_t;

Count divided_up(Count amount, Count divisor) {
    return (amount + divisor - 1) / std::max<Count>(divisor, 1);
}

// Slurm writes a value that is not set as 0, or as one of the two highest of its type.
template <typename Number>
Count set_or(Number value, Count otherwise) {
    return value != 0 && value < std::numeric_limits<Number>::max() - 1 ? value : otherwise;
}

// DefCpuPerGPU or DefMemPerGPU.
Count gpu_default(const part_record_t& partition, std::uint16_t type) {
    Count value = 0;
    for (xlist* defaults : {slurm_conf.job_defaults_list, partition.job_defaults_list}) {
        for_each<job_defaults_t>(defaults, [&](const job_defaults_t& entry) {
            value = entry.type == type ? entry.value : value;
        });
    }
    return value;
}

// A request, after the partition's defaults and limits.
struct Request {
    struct Gres {
        live::Kind kind = 0;
        live::Kind typed_kind = 0; // the same if it has no type
        Count per_job = 0;
        Count per_node = 0;
        Count per_task = 0;
        Count cpus_each = 0;
        Count memory_each = 0;
    };

    Count min_nodes = 1;
    Count max_nodes = 0;
    Count tasks = 0; // 0: it depends on the nodes
    Count tasks_per_node = 1;
    Count cpus_per_task = 1;
    Count cpus_per_node = 1;
    Count threads_per_core = UINT16_MAX;
    Count threads_used = UINT16_MAX; // of a core, which --ntasks-per-core limits too
    Count memory_per_cpu = 0;
    Count memory_per_node = 0; // with both at 0, all of a node's
    bool whole_nodes = false;
    bool whole_sockets = false;
    bool whole_cores = false; // otherwise it is not given the threads that it keeps from others
    std::vector<Gres> gres;

    [[nodiscard]] Count tasks_on(Count nodes) const {
        return tasks != 0 ? tasks : nodes * tasks_per_node;
    }

    [[nodiscard]] Count count_on(const Gres& wanted, Count nodes) const {
        return std::max(
            {wanted.per_job, wanted.per_node * nodes, wanted.per_task * tasks_on(nodes)});
    }
};

// A job's own figures are those of the partition that Slurm tried last, so this starts from the
// original ones. MaxMemPerCPU is met with more CPUs.
void read_memory(const job_record& job, const part_record_t& partition, Request& request) {
    const auto own_or_clusters = [](Count own, Count cluster) { return own != 0 ? own : cluster; };
    const Count memory =
        (job.bit_flags & JOB_MEM_SET) != 0
            ? job.details->orig_pn_min_memory
            : own_or_clusters(partition.def_mem_per_cpu, slurm_conf.def_mem_per_cpu);
    const Count limit = own_or_clusters(partition.max_mem_per_cpu, slurm_conf.max_mem_per_cpu);
    const Count most_per_cpu = (limit & MEM_PER_CPU) != 0 ? limit & ~MEM_PER_CPU : 0;
    if ((memory & MEM_PER_CPU) != 0) {
        const Count factor =
            most_per_cpu != 0 ? divided_up(memory & ~MEM_PER_CPU, most_per_cpu) : 1;
        request.memory_per_cpu = divided_up(memory & ~MEM_PER_CPU, factor);
        request.cpus_per_task *= std::max<Count>(factor, 1);
    } else {
        request.memory_per_node = memory;
        request.cpus_per_node = std::max(request.cpus_per_node,
                                         most_per_cpu != 0 ? divided_up(memory, most_per_cpu) : 0);
    }
}

void read_gres(const job_record& job, const part_record_t& partition, MachineReader& machine,
               Request& request) {
    const multi_core_data_t* layout = job.details->mc_ptr;
    const Count sockets = layout != nullptr ? set_or(layout->sockets_per_node, 1) : 1;
    for_each<gres_state_t>(job.gres_list_req, [&](const gres_state_t& gres) {
        const auto& state = *static_cast<const gres_job_state_t*>(gres.gres_data);
        Request::Gres wanted{
            .kind = machine.gres_kind(gres.gres_name),
            .typed_kind = machine.gres_kind(gres.gres_name, state.type_name),
            .per_job = state.gres_per_job,
            .per_node = std::max(state.gres_per_node, state.gres_per_socket * sockets),
            .per_task = state.gres_per_task,
            .cpus_each = state.cpus_per_gres,
            .memory_each = state.mem_per_gres,
        };
        if (wanted.kind == machine.gpu_kind()) {
            const Count tasks_each = set_or(job.details->ntasks_per_tres, 0);
            if (wanted.cpus_each == 0 && tasks_each == 0 &&
                job.details->orig_cpus_per_task == NO_VAL16) {
                wanted.cpus_each = gpu_default(partition, JOB_DEF_CPU_PER_GPU);
            }
            if (wanted.memory_each == 0 && (job.bit_flags & JOB_MEM_SET) == 0) {
                wanted.memory_each = gpu_default(partition, JOB_DEF_MEM_PER_GPU);
            }
            request.tasks =
                std::max(request.tasks, tasks_each * request.count_on(wanted, request.min_nodes));
        }
        request.gres.push_back(wanted);
    });
}

Request request_of(const job_record& job, const part_record_t& partition, MachineReader& machine) {
    const auto& details = *job.details;
    Request request{
        .min_nodes = set_or(details.min_nodes, 1),
        .max_nodes = set_or(details.max_nodes, UINT32_MAX),
        .tasks = set_or(details.num_tasks, 0),
        .tasks_per_node = set_or(details.ntasks_per_node, 1),
        .cpus_per_task = set_or(details.orig_cpus_per_task, 1),
        .cpus_per_node = set_or(details.orig_pn_min_cpus, 1),
        .whole_nodes = takes_whole_nodes(job, partition),
    };
    read_memory(job, partition, request);
    read_gres(job, partition, machine, request);
    if (set_or(details.ntasks_per_node, 0) != 0) {
        request.min_nodes =
            std::max(request.min_nodes, divided_up(request.tasks, request.tasks_per_node));
    }
    if (const multi_core_data_t* layout = details.mc_ptr) {
        request.threads_per_core = set_or(layout->threads_per_core, UINT16_MAX);
        request.threads_used =
            std::min(request.threads_per_core,
                     set_or(layout->ntasks_per_core, UINT16_MAX) * request.cpus_per_task);
    }
    const unsigned cluster = slurm_conf.select_type_param;
    request.whole_cores = (cluster & (allocates_cores | allocates_sockets)) != 0;
    request.whole_sockets =
        request.whole_cores &&
        ((partition.cr_type != 0 ? partition.cr_type : cluster) & allocates_sockets) != 0;
    return request;
}

// What a job gets on nodes of one type, in all.
struct Grant {
    const NodeType* type = nullptr;
    Count nodes = 1;
    Count cpus = 0;
    Count memory = 0;
    bool fits = true;
};

// The CPUs that the job will use, where it may leave threads of its cores idle.
Count cpus_used(const job_record& job, const Request& request, Count nodes) {
    const Count of_tasks =
        job.details->overcommit != 0 ? 0 : request.tasks_on(nodes) * request.cpus_per_task;
    Count of_gres = 0;
    for (const Request::Gres& gres : request.gres) {
        of_gres += gres.cpus_each * request.count_on(gres, nodes);
    }
    return std::max(
        {set_or(job.details->orig_min_cpus, 1), nodes * request.cpus_per_node, of_tasks, of_gres});
}

// What a job keeps from others where it uses that many CPUs. No two share a core, even under
// CR_CPU.
Count cpus_held(const job_record& job, const Request& request, const NodeType& type, Count used) {
    const Count cores = divided_up(used, std::min(request.threads_used, type.cpus_per_core));
    const Count held = cores * type.cpus_per_core;
    if (!request.whole_sockets) {
        return held;
    }
    // By default, tasks go round the sockets.
    const bool fills = (job.details->task_dist & SLURM_DIST_SOCKMASK) == SLURM_DIST_SOCKBLOCK ||
                       (slurm_conf.select_type_param & fills_sockets) != 0;
    const Count sockets =
        std::max(divided_up(held, type.cpus_per_socket),
                 fills ? 1 : std::min(cores, divided_up(used, request.cpus_per_task)));
    const Count whole = sockets * type.cpus_per_socket;
    return held <= type.cpus ? std::min(whole, type.cpus)
                             : divided_up(held, type.cpus_per_socket) * type.cpus_per_socket;
}

// Slurm gives each node the least that it must have, and packs the rest.
Count cpus_held(const job_record& job, const Request& request, const Grant& grant, Count used) {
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
    return (grant.nodes - 1) * cpus_held(job, request, type, least) +
           cpus_held(job, request, type, std::max(used, elsewhere + least) - elsewhere);
}

Count memory_of(const Request& request, const Grant& grant, Count used) {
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

Grant grant_on(const NodeType& type, const job_record& job, const SlurmPartition& partition,
               const Request& request) {
    const Count threads = std::min(request.threads_used, type.cpus_per_core);
    Count usable = std::min<Count>(type.cpus, partition.record.max_cpus_per_node) /
                   type.cpus_per_core * threads;
    if (request.memory_per_cpu != 0 && type.memory != 0) {
        usable = std::min(usable, type.memory / request.memory_per_cpu);
    }
    usable -= usable % request.cpus_per_task;

    Grant grant{.type = &type, .nodes = request.min_nodes};
    grant.fits = usable >= request.cpus_per_node;
    if (grant.fits) {
        grant.nodes =
            std::max(grant.nodes, divided_up(cpus_used(job, request, grant.nodes), usable));
    }
    for (const Request::Gres& gres : request.gres) {
        const Count each = type.count_of(gres.typed_kind);
        grant.fits = grant.fits && each >= std::max<Count>({gres.per_node, gres.per_task, 1});
        if (grant.fits) {
            grant.nodes =
                std::max(grant.nodes, divided_up(request.count_on(gres, grant.nodes), each));
        }
    }
    grant.fits = grant.fits && grant.nodes <= request.max_nodes;
    grant.nodes = std::min(grant.nodes, std::max(request.max_nodes, request.min_nodes));

    const Count used = cpus_used(job, request, grant.nodes);
    grant.cpus = cpus_held(job, request, grant, used);
    grant.memory = memory_of(request, grant, used);
    grant.fits = grant.fits && (type.memory == 0 || grant.memory <= grant.nodes * type.memory);
    return grant;
}

// A node that the job names, or one with the first feature that it asks for.
live::NodeIndex wanted_node(const job_record& job) {
    bitstr_t* nodes = job.details->req_node_bitmap;
    for_each<job_feature_t>(job.details->feature_list, [&](const job_feature_t& feature) {
        nodes = nodes != nullptr ? nodes : feature.node_bitmap_avail;
    });
    const bitoff_t first = nodes != nullptr ? bit_ffs(nodes) : -1;
    return first >= 0 ? static_cast<live::NodeIndex>(first) : live::no_node;
}

Grant grant_in(std::span<const NodeType* const> types, const NodeType* wanted,
               const job_record& job, const SlurmPartition& partition, const Request& request) {
    if (std::ranges::count(types, wanted) > 0) {
        if (const Grant grant = grant_on(*wanted, job, partition, request); grant.fits) {
            return grant;
        }
    }
    for (const NodeType* type : types) {
        if (const Grant grant = grant_on(*type, job, partition, request); grant.fits) {
            return grant;
        }
    }
    // It needs nodes of several types, or a GRES that is not consumed.
    static const NodeType unknown;
    return grant_on(types.empty() ? unknown : *types.front(), job, partition, request);
}

void add_gres(const Request& request, const Grant& grant, live::Kind gpu_kind,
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

void read_request(const job_record& job, const SlurmPartition& partition, MachineReader& machine,
                  live::JobView& view, std::vector<live::Use>& uses) {
    view.partition = machine.index_of(partition);
    const Request request = request_of(job, partition.record, machine);
    const Grant grant = grant_in(machine.types_in(view.partition),
                                 machine.type_of(wanted_node(job)), job, partition, request);
    add_use(uses, live::cpu_kind, live::no_node, grant.cpus);
    add_use(uses, live::node_kind, live::no_node, grant.nodes);
    add_use(uses, live::memory_kind, live::no_node, grant.type->memory != 0 ? grant.memory : 0);
    add_gres(request, grant, machine.gpu_kind(), uses);
    machine.add_pooled(job, uses);

    // Unless the number of its nodes is settled, Slurm may spread its tasks as it likes.
    view.whole_nodes = request.whole_nodes;
    view.packs = request.max_nodes > grant.nodes && !request.whole_nodes &&
                 set_or(job.details->ntasks_per_node, 0) == 0;
    const Count tasks = std::min(request.tasks_on(grant.nodes), grant.cpus / request.cpus_per_node);
    view.pieces = static_cast<std::uint32_t>(std::max(view.packs ? tasks : 0, grant.nodes));
}

} // namespace fathom::slurm

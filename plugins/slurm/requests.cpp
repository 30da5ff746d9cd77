// Reads what a pending job asks for, and plans it with what Slurm will give it.
#include "plugins/slurm/requests.hpp"

#include "plugins/slurm/grants.hpp"

#include <algorithm>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {
namespace {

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
        .min_cpus = set_or(details.orig_min_cpus, 1),
        .most_cpus_per_node = partition.max_cpus_per_node,
        .overcommits = details.overcommit != 0,
        .fills_sockets = (details.task_dist & SLURM_DIST_SOCKMASK) == SLURM_DIST_SOCKBLOCK ||
                         (slurm_conf.select_type_param & fills_sockets) != 0,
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

// The type of the nodes that the job names, or that have its first feature, if they seem to have
// one.
const NodeType* wanted_type(const job_record& job, const MachineReader& machine) {
    bitstr_t* nodes = job.details->req_node_bitmap;
    for_each<job_feature_t>(job.details->feature_list, [&](const job_feature_t& feature) {
        nodes = nodes != nullptr ? nodes : feature.node_bitmap_avail;
    });
    if (nodes == nullptr) {
        return nullptr;
    }
    const NodeType* first = machine.type_of(static_cast<live::NodeIndex>(bit_ffs(nodes)));
    return first == machine.type_of(static_cast<live::NodeIndex>(bit_fls(nodes))) ? first : nullptr;
}

} // namespace

void read_request(const job_record& job, const SlurmPartition& partition, MachineReader& machine,
                  live::JobView& view, std::vector<live::Use>& uses) {
    view.partition = machine.index_of(partition);
    const Request request = request_of(job, partition.record, machine);
    const Grant grant = add_grant(request, machine.groups_in(view.partition),
                                  wanted_type(job, machine), machine.gpu_kind(), uses);
    machine.add_pooled(job, uses);

    // Unless the number of its nodes is settled, Slurm may spread its tasks as it likes.
    view.whole_nodes = request.whole_nodes;
    view.packs = request.max_nodes > grant.nodes && !request.whole_nodes &&
                 set_or(job.details->ntasks_per_node, 0) == 0;
    const Count tasks = std::min(request.tasks_on(grant.nodes), grant.cpus / request.cpus_per_node);
    view.pieces = static_cast<std::uint32_t>(std::max(view.packs ? tasks : 0, grant.nodes));

    // More nodes for a fixed number of tasks or GPUs only spread them.
    const bool is_fixed = (job.bit_flags & JOB_NTASKS_SET) != 0 ||
                          std::ranges::any_of(request.gres, &Request::Gres::per_job);
    const bool grows = request.max_nodes != UINT32_MAX && request.max_nodes > grant.nodes &&
                       (job.bit_flags & USE_MIN_NODES) == 0 && (request.whole_nodes || !is_fixed);
    view.most_nodes = grows ? static_cast<std::uint32_t>(request.max_nodes) : 0;
}

} // namespace fathom::slurm

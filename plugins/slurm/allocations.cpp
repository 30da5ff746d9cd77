// Reads what jobs hold, of every kind of resource.
#include "plugins/slurm/allocations.hpp"

#include <algorithm>

#include "plugins/slurm/internals.hpp"

namespace fathom::slurm {

using live::Use;

bool AllocationReader::is_first_tenant(std::uint32_t job_id, live::NodeIndex node,
                                       std::uint32_t gpu) {
    std::vector<std::uint32_t>& tenants = tenants_[{node, gpu}];
    if (std::ranges::count(tenants, job_id) == 0) {
        tenants.push_back(job_id);
    }
    return tenants.front() == job_id;
}

std::vector<std::uint32_t> AllocationReader::take_heirs() {
    std::vector<std::uint32_t> heirs;
    for (auto& [gpu, tenants] : tenants_) {
        const auto heir = std::ranges::find_if(tenants, [&, node = gpu.first](std::uint32_t id) {
            const job_record* job = find_job_record(id);
            return job != nullptr && (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) &&
                   job->node_bitmap != nullptr && node < bit_size(job->node_bitmap) &&
                   bit_test(job->node_bitmap, node) != 0;
        });
        if (heir != tenants.begin() && heir != tenants.end()) {
            heirs.push_back(*heir);
        }
        tenants.erase(tenants.begin(), heir);
    }
    return heirs;
}

void AllocationReader::add_parts_of_gpus(std::size_t first_use, std::vector<Use>& uses) const {
    for (std::size_t index = first_use, end = uses.size(); index < end; ++index) {
        const Use gpus = uses[index];
        const NodeType* type = machine_.type_of(gpus.node);
        if (gpus.kind != machine_.gpu_kind() || type == nullptr) {
            continue;
        }
        const std::uint64_t all = std::max<std::uint64_t>(type->count_of(gpus.kind), 1);
        for (const NodeType::Gres& gres : type->gres) {
            add_use(uses, gres.kind, gpus.node, gres.is_part ? gres.count * gpus.amount / all : 0);
        }
    }
}

void AllocationReader::add_gres(const job_record& job, std::vector<Use>& uses) {
    const std::size_t first_use = uses.size();
    bool has_parts = false;
    for_each<gres_state_t>(job.gres_list_alloc, [&](const gres_state_t& gres) {
        const auto& state = *static_cast<const gres_job_state_t*>(gres.gres_data);
        const std::size_t hosts = state.gres_cnt_node_alloc != nullptr ? state.node_cnt : 0;
        const bool is_part = gres_id_shared(gres.config_flags) && state.gres_bit_alloc != nullptr;
        has_parts = has_parts || is_part;
        for (std::size_t host = 0; host < std::min(hosts, nodes_.size()); ++host) {
            const live::NodeIndex node = nodes_[host];
            const std::uint64_t count = state.gres_cnt_node_alloc[host];
            add_use(uses, machine_.gres_kind(gres.gres_name), node, count);
            if (state.type_name != nullptr) {
                add_use(uses, machine_.gres_kind(gres.gres_name, state.type_name), node, count);
            }
            std::uint64_t gpus = 0;
            for_each_bit(is_part ? state.gres_bit_alloc[host] : nullptr, [&](std::uint32_t gpu) {
                gpus += is_first_tenant(job.job_id, node, gpu) ? 1 : 0;
            });
            add_use(uses, machine_.gpu_kind(), node, gpus);
        }
    });
    if (!has_parts) {
        add_parts_of_gpus(first_use, uses);
    }
}

void AllocationReader::add(const job_record& job, std::vector<Use>& uses) {
    const job_resources_t* held = job.job_resrcs;
    nodes_.clear();
    if (held != nullptr && held->cpus != nullptr) {
        for_each_bit(held->node_bitmap, [&](live::NodeIndex node) { nodes_.push_back(node); });
        nodes_.resize(std::min<std::size_t>(nodes_.size(), held->nhosts));
    }
    for (std::size_t host = 0; host < nodes_.size(); ++host) {
        std::uint64_t cpus = held->cpus[host];
        // No two jobs share a core, even under CR_CPU.
        const NodeType* type = machine_.type_of(nodes_[host]);
        if (type != nullptr && takes_whole_nodes(job, *job.part_ptr)) {
            cpus = type->cpus;
        } else if (type != nullptr && type->cpus_per_core > 1 && held->core_bitmap != nullptr) {
            cpus = std::max(cpus,
                            type->cpus_per_core * count_job_resources_node(job.job_resrcs, host));
        }
        if (!IS_JOB_SUSPENDED((&job))) {
            add_use(uses, live::node_kind, nodes_[host], 1);
            add_use(uses, live::cpu_kind, nodes_[host], cpus);
        }
        if (held->memory_allocated != nullptr) {
            add_use(uses, live::memory_kind, nodes_[host], held->memory_allocated[host]);
        }
    }
    add_gres(job, uses);
    machine_.add_pooled(job, uses);
}

} // namespace fathom::slurm

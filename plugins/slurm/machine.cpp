// Copies the nodes, partitions and pooled resources out of slurmctld.
#include "plugins/slurm/machine.hpp"

#include "plugins/slurm/licenses.hpp"

#include <algorithm>

#include "plugins/slurm/internals.hpp"

#if FATHOM_SLURM_SINCE(25, 5)
extern "C" int topology_get_plugin_id();
#endif

namespace fathom::slurm {
namespace {

// Far above any real count, and low enough to sum over a queue. Slurm's "no value" is higher.
constexpr std::uint64_t largest_amount = std::uint64_t{1} << 40U;

constexpr std::uint32_t no_type = UINT32_MAX;

// Slurm takes any node that is up before one that it has to boot, whatever their weights.
std::uint64_t weight_of(const node_record_t& node) {
    constexpr std::uint64_t is_booting = std::uint64_t{1} << 32U;
    constexpr std::uint64_t is_off = 2 * is_booting;
    const std::uint64_t weight = node.config_ptr->weight;
    if (IS_NODE_POWERED_DOWN((&node)) || IS_NODE_POWERING_DOWN((&node))) {
        return is_off + weight;
    }
#if FATHOM_SLURM_SINCE(25, 5)
    return IS_NODE_POWERING_UP((&node)) ? is_booting + weight : weight;
#else
    return weight;
#endif
}

bool has_topology() {
#if FATHOM_SLURM_SINCE(25, 5)
    bool has_one = topology_get_plugin_id() != TOPOLOGY_PLUGIN_FLAT;
    for_each<part_record_t>(part_list, [&](const part_record_t& partition) {
        has_one = has_one || partition.topology_idx != 0;
    });
    return has_one;
#else
    const std::string plugin = text_of(slurm_conf.topology_plugin);
    return !plugin.empty() && plugin != "topology/none" && plugin != "topology/default";
#endif
}

bool is_explicit([[maybe_unused]] const gres_state_t& gres) {
#if FATHOM_SLURM_SINCE(23, 2)
    return (gres.config_flags & GRES_CONF_EXPLICIT) != 0;
#else
    return false;
#endif
}

} // namespace

void add_use(std::vector<live::Use>& uses, live::Kind kind, live::NodeIndex node,
             std::uint64_t amount) {
    if (amount > 0 && amount <= largest_amount) {
        uses.push_back({kind, node, static_cast<live::Amount>(amount)});
    }
}

std::uint64_t NodeType::count_of(live::Kind kind) const {
    const auto found = std::ranges::find(gres, kind, &Gres::kind);
    return found != gres.end() ? found->count : 0;
}

MachineReader::MachineReader() {
    for (const std::string& name : live::Machine().kinds) {
        kinds_.number_of(name);
    }
    gpu_kind_ = gres_kind("gpu");
}

live::Kind MachineReader::gres_kind(const char* name, const char* type) {
    return type != nullptr ? kinds_.number_of("gres/", name, ":", type)
                           : kinds_.number_of("gres/", name);
}

std::uint32_t MachineReader::index_of(const SlurmPartition& partition) {
    return partitions_.number_of(partition.record.name);
}

const NodeType* MachineReader::type_of(live::NodeIndex node) const {
    const std::uint32_t type = node < type_of_node_.size() ? type_of_node_[node] : no_type;
    return type != no_type ? &types_[type] : nullptr;
}

std::span<const NodeGroup> MachineReader::groups_in(std::uint32_t partition) const {
    if (partition >= groups_.size()) {
        return {};
    }
    return groups_[partition];
}

void MachineReader::read_gres(xlist* gres_list, NodeType& type) {
    type.gres.clear();
    for_each<gres_state_t>(gres_list, [&](const gres_state_t& gres) {
        const auto& state = *static_cast<const gres_node_state_t*>(gres.gres_data);
        if (state.no_consume || state.gres_cnt_avail == 0) {
            return;
        }
        const auto add = [&](const char* type_name, std::uint64_t count) {
            type.gres.push_back({gres_kind(gres.gres_name, type_name), count,
                                 gres_id_shared(gres.config_flags), is_explicit(gres)});
        };
        add(nullptr, state.gres_cnt_avail);
        for (int index = 0; index < state.type_cnt; ++index) {
            if (state.type_name[index] != nullptr) {
                add(state.type_name[index], state.type_cnt_avail[index]);
            }
        }
    });
}

void MachineReader::read_nodes(live::Machine& machine) {
    machine.nodes.assign(node_record_count, {.usable = false});
    type_of_node_.assign(node_record_count, no_type);
    groups_.clear();
    types_.clear();
    const bool counts_memory = (slurm_conf.select_type_param & memory_is_consumable) != 0;
    NodeType type;
    node_record_t* node = nullptr;
    for (int index = 0; (node = next_node(&index)) != nullptr; ++index) {
        machine.nodes[index] = {.usable = bit_test(avail_node_bitmap, index) != 0 &&
                                          (node->node_state & NODE_STATE_RES) == 0,
                                .weight = weight_of(*node)};
        type.cpus = std::max<std::uint64_t>(node->cpus_efctv, 1);
        type.cpus_per_core = std::max<std::uint64_t>(node->tpc, 1);
        type.cpus_per_socket = type.cpus_per_core * std::max<std::uint64_t>(node->cores, 1);
        type.memory = counts_memory ? node->config_ptr->real_memory - node->mem_spec_limit : 0;
        read_gres(node->gres_list, type);

        // Nodes of a type mostly lie together.
        const auto known = std::find(types_.rbegin(), types_.rend(), type);
        const bool is_new = known == types_.rend();
        type_of_node_[index] = is_new ? types_.size() : types_.rend() - known - 1;
        if (is_new) {
            types_.push_back(type);
        }

        add_use(machine.capacities, live::node_kind, index, 1);
        add_use(machine.capacities, live::cpu_kind, index, type.cpus);
        add_use(machine.capacities, live::memory_kind, index, type.memory);
        for (const NodeType::Gres& gres : type.gres) {
            add_use(machine.capacities, gres.kind, index, gres.count);
        }
    }
}

void MachineReader::read_partitions(std::span<const std::string> managed, live::Machine& machine) {
    machine.partitions.clear();
    for_each<part_record_t>(part_list, [&](const part_record_t& partition) {
        const std::uint32_t index = index_of({partition});
        complete(machine);
        live::PartitionView& copy = machine.partitions[index];
        copy.tier = partition.priority_tier;
        copy.managed = managed.empty() || std::ranges::count(managed, copy.name) > 0;

        groups_.resize(machine.partitions.size());
        std::vector<std::uint64_t> counts(types_.size());
        for_each_bit(partition.node_bitmap, [&](live::NodeIndex node) {
            copy.nodes.push_back(node);
            if (type_of(node) != nullptr) {
                ++counts[type_of_node_[node]];
            }
        });
        for (std::size_t type = 0; type < types_.size(); ++type) {
            if (counts[type] > 0) {
                groups_[index].push_back({&types_[type], counts[type]});
            }
        }
    });
}

void MachineReader::read_pools(live::Machine& machine) {
    for_each_cluster_license([&](const char* name, std::uint32_t count) {
        add_use(machine.capacities, kinds_.number_of("license/", name), live::no_node, count);
    });
    buffers_.clear();
    for (int position = TRES_ARRAY_TOTAL_CNT; position < slurmctld_tres_cnt; ++position) {
        const slurmdb_tres_rec_t& tres = *assoc_mgr_tres_array[position];
        if (xstrcmp(tres.type, "bb") == 0) {
            buffers_.emplace_back(position, kinds_.number_of("bb/", tres.name));
            add_use(machine.capacities, buffers_.back().second, live::no_node,
                    bb_g_get_system_size(tres.name));
        }
    }
}

void MachineReader::read(std::span<const std::string> managed, live::Machine& machine) {
    machine.capacities.clear();
    read_nodes(machine);
    read_partitions(managed, machine);
    read_pools(machine);
    machine.has_topology = has_topology();
}

void MachineReader::complete(live::Machine& machine) const {
    if (machine.kinds.size() != kinds_.names().size()) {
        machine.kinds = kinds_.names();
    }
    for (const std::string& name :
         std::span(partitions_.names()).subspan(machine.partitions.size())) {
        machine.partitions.push_back({.name = name});
    }
}

void MachineReader::add_pooled(const job_record& job, std::vector<live::Use>& uses) {
    if (job.license_list != nullptr) {
        for_each_license(job, [&](const char* name, std::uint32_t count) {
            add_use(uses, kinds_.number_of("license/", name), live::no_node, count);
        });
    }
    for (const auto& [position, kind] : buffers_) {
        if (job.tres_req_cnt != nullptr && position < slurmctld_tres_cnt) {
            add_use(uses, kind, live::no_node, job.tres_req_cnt[position]);
        }
    }
}

} // namespace fathom::slurm

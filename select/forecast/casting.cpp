// Turns a scene's machine and jobs into those of the simulated Slurm.
#include "select/forecast/casting.hpp"

#include <numeric>

namespace fathom::forecast {
namespace {

using select::Amount;
using select::none;

// Past this, a job in several partitions counts as in its first.
constexpr std::size_t most_unions = 32;

std::uint32_t position_in(const Rules::Positions& positions, std::uint32_t id) {
    const auto found = positions.find(id);
    return found != positions.end() ? found->second : none;
}

} // namespace

Casting::Casting(const Scene& scene, select::Workload& workload)
    : scene_(scene), workload_(workload), is_on_nodes_(scene.machine.kinds.size()) {
    select::Site& site = workload.site = scene.rules->site;
    add_nodes();
    auto partitions = std::exchange(site.partitions, {});
    partitions.resize(scene.machine.partitions.size());
    const std::vector<bool>& is_down = scene.rules->is_down;
    for (std::size_t index = 0; index < partitions.size(); ++index) {
        const live::PartitionView& view = scene.machine.partitions[index];
        partitions[index].name = view.name;
        partitions[index].tier = view.tier;
        partitions[index].nodes = view.nodes;
        std::erase_if(partitions[index].nodes,
                      [&](live::NodeIndex node) { return node < is_down.size() && is_down[node]; });
        add_partition(std::move(partitions[index]));
    }
}

void Casting::add_nodes() {
    const live::Machine& machine = scene_.machine;
    select::Site& site = workload_.site;
    for (const std::string& kind : machine.kinds) {
        site.resources.push_back({kind, 0});
    }
    std::map<std::uint64_t, std::uint32_t> weights;
    for (const live::NodeView& node : machine.nodes) {
        weights.try_emplace(node.weight);
    }
    for (std::uint32_t place = 0; auto& entry : weights) {
        entry.second = place++;
    }
    for (const live::NodeView& node : machine.nodes) {
        site.nodes.push_back(
            {.capacity = select::Amounts(machine.kinds.size()), .weight = weights[node.weight]});
    }
    for (const live::Use& use : machine.capacities) {
        site.resources[use.kind].capacity += use.amount;
        if (use.node != live::no_node) {
            site.nodes[use.node].capacity[use.kind] += use.amount;
            is_on_nodes_[use.kind] = true;
        }
    }
}

void Casting::add_partition(select::Partition partition) {
    select::Site& site = workload_.site;
    select::Amounts& totals = totals_.emplace_back();
    for (live::Kind kind = 0; kind < site.resources.size(); ++kind) {
        totals.push_back(is_on_nodes_[kind] ? 0 : site.resources[kind].capacity);
    }
    for (const live::NodeIndex node : partition.nodes) {
        std::ranges::transform(totals, site.nodes[node].capacity, totals.begin(), std::plus());
    }
    site.partitions.push_back(std::move(partition));
}

// A simulated job has one partition, so that of a job in several has the nodes of them all.
std::uint32_t Casting::partition_for(std::span<const live::JobView> rows) {
    std::vector<std::uint32_t> members;
    for (const live::JobView& row : rows) {
        if (row.obstacle == rows.front().obstacle && knows(row, {})) {
            members.push_back(row.partition);
        }
    }
    if (members.size() == 1 || (unions_.size() == most_unions && !unions_.contains(members))) {
        return members.front();
    }
    const std::vector<select::Partition>& partitions = workload_.site.partitions;
    const auto [known, is_new] = unions_.try_emplace(members, partitions.size());
    if (is_new) {
        select::Partition all = partitions[members.front()];
        for (const std::uint32_t member : members) {
            std::ranges::set_union(std::exchange(all.nodes, {}), partitions[member].nodes,
                                   std::back_inserter(all.nodes));
        }
        add_partition(std::move(all));
    }
    return known->second;
}

std::uint32_t Casting::constraint_for(std::uint32_t constraint) {
    if (constraint >= scene_.constraints.size()) {
        return none;
    }
    const auto [known, is_new] = constraints_.try_emplace(constraint, workload_.constraints.size());
    if (is_new) {
        std::erase_if(workload_.constraints.emplace_back(*scene_.constraints[constraint]),
                      [&](live::NodeIndex node) { return node >= scene_.machine.nodes.size(); });
    }
    return known->second;
}

bool Casting::knows(const live::JobView& job, Uses uses) const {
    const live::Machine& machine = scene_.machine;
    return job.partition < machine.partitions.size() &&
           std::ranges::all_of(uses, [&](const live::Use& use) {
               return use.kind < machine.kinds.size() &&
                      (use.node == live::no_node || use.node < machine.nodes.size());
           });
}

select::PastJob Casting::without_demand(const live::JobView& job) {
    const Rules& rules = *scene_.rules;
    return {.job = {.eligible = job.eligible,
                    .limit = job.limit,
                    .user = job.user,
                    .kind = job.name_hash},
            .partition = job.partition,
            .association = position_in(rules.associations, job.terms.association),
            .qos = position_in(rules.qos, job.terms.qos),
            .reservation = position_in(rules.reservations, job.terms.reservation),
            .constraint = constraint_for(job.terms.constraint)};
}

select::PastJob Casting::waiting(std::span<const live::JobView> rows, Uses request) {
    const live::JobView& view = rows.front();
    select::PastJob past = without_demand(view);
    past.partition = rows.size() > 1 ? partition_for(rows) : view.partition;
    past.job.size = live::total_of(request, live::cpu_kind);
    Amount pieces = std::max(view.pieces, 1U);
    for (const live::Use& use : request) {
        const bool is_cut = view.packs && use.kind != live::node_kind && is_on_nodes_[use.kind];
        pieces = is_cut ? std::clamp<Amount>(use.amount, 1, pieces) : pieces;
    }
    (view.packs ? past.tasks : past.nodes) = pieces;
    // Rounded up, the pieces of a job that fills its nodes would not fit them.
    for (const live::Use& use : request) {
        if (use.kind != live::node_kind) {
            const Amount rest = is_on_nodes_[use.kind] ? use.amount % pieces : 0;
            select::add_need(past.job.demand, use.kind, use.amount - rest);
        }
    }
    select::add_need(past.job.demand, live::node_kind, view.whole_nodes ? pieces : 0);
    return past;
}

// A simulated job consists of equal pieces. Where a real one holds more on some nodes than on
// others, a piece has the least that it finds anywhere.
select::PastJob Casting::running(const live::JobView& job, Uses allocation,
                                 simulation::Parts& parts) {
    select::PastJob past = without_demand(job);
    past.job.size = live::total_of(allocation, live::cpu_kind);
    std::map<live::NodeIndex, select::Demand> held;
    select::Demand pooled;
    Amount unit = 0;
    bool has_devices = false;
    for (const live::Use& use : allocation) {
        if (use.kind != live::node_kind) {
            select::add_need(use.node == live::no_node ? pooled : held[use.node], use.kind,
                             use.amount);
            unit = use.kind == live::cpu_kind ? std::gcd(unit, use.amount) : unit;
            has_devices = has_devices || (use.kind > live::memory_kind && is_on_nodes_[use.kind]);
        }
    }
    select::Demand piece = held.empty() ? select::Demand() : held.begin()->second;
    Amount pieces = 0;
    parts.clear();
    for (const auto& [node, amounts] : held) {
        const Amount cpus = select::amount_in(amounts, live::cpu_kind);
        const Amount here = has_devices || cpus == 0 ? 1 : cpus / unit;
        for (select::Need& need : piece) {
            need.amount = std::min(need.amount, select::amount_in(amounts, need.resource) / here);
        }
        parts.push_back({node, here});
        pieces += here;
    }
    (pieces == std::ssize(parts) ? past.nodes : past.tasks) = pieces;
    for (const select::Need& need : piece) {
        select::add_need(past.job.demand, need.resource, need.amount * pieces);
    }
    past.job.demand.insert(past.job.demand.end(), pooled.begin(), pooled.end());
    return past;
}

double Casting::share_of(const select::PastJob& job) const {
    double share = 0;
    for (const select::Need& need : job.job.demand) {
        const Amount total = std::max<Amount>(totals_[job.partition][need.resource], 1);
        share = std::max(share, static_cast<double>(need.amount) / static_cast<double>(total));
    }
    return share;
}

} // namespace fathom::forecast

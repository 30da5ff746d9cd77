#include "select/simulation/request.hpp"

#include <numeric>

namespace fathom::simulation {

using select::none;
using select::PreemptMode;
using select::PreemptType;

Requests::Requests(const select::Workload& workload)
    : workload_(&workload), on_nodes_(workload.site.resources.size()) {
    const select::Site& site = workload.site;
    for (const select::Node& node : site.nodes) {
        for (select::ResourceId id = 0; id < node.capacity.size(); ++id) {
            on_nodes_[id] = on_nodes_[id] || node.capacity[id] > 0;
        }
    }
    int best = 0;
    for (select::ResourceId id = 0; id < on_nodes_.size(); ++id) {
        const std::string& name = site.resources[id].name;
        const int merit = on_nodes_[id] ? 1 + int{name == "node"} + 2 * int{name == "cpu"} : 0;
        anchor_ = merit > best ? id : anchor_;
        best = std::max(best, merit);
        node_resource_ = on_nodes_[id] && name == "node" ? id : node_resource_;
    }

    for (const select::Partition& partition : site.partitions) {
        partitions_.emplace_back(site.nodes.size(), partition.nodes);
    }
    std::vector<NodeIndex> all(site.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    partitions_.emplace_back(all.size(), all);
    for (const select::AdvanceReservation& reservation : site.reservations) {
        reservations_.emplace_back(all.size(), reservation.nodes);
    }
    find_preempt_classes();
}

void Requests::find_preempt_classes() {
    const select::Site& site = workload_->site;
    const PreemptType type = site.preemption.type;
    if (type == PreemptType::partition) {
        for (const select::Partition& partition : site.partitions) {
            classes_.push_back({.mode = partition.preempt_mode.value_or(site.preemption.mode),
                                .worth = partition.tier});
        }
    } else if (type == PreemptType::qos) {
        for (const select::Qos& qos : site.qos) {
            classes_.push_back(
                {.mode = qos.preempt_mode.value_or(site.preemption.mode), .worth = qos.priority});
        }
    }
    const auto may_preempt = [&](std::uint32_t one, std::uint32_t other) {
        return type == PreemptType::qos ? std::ranges::count(site.qos[one].preempts, other) > 0
                                        : classes_[one].worth > classes_[other].worth;
    };
    // Past 64 classes that can be preempted, the bits run out and the rest never are.
    std::uint64_t bit = 1;
    for (std::uint32_t victim = 0; victim < classes_.size(); ++victim) {
        for (std::uint32_t other = 0; other < classes_.size(); ++other) {
            if (classes_[victim].mode != PreemptMode::off && may_preempt(other, victim)) {
                classes_[victim].prey = bit;
                classes_[victim].preemptors += type == PreemptType::qos ? 1 : 0;
                classes_[other].victims |= bit;
            }
        }
        bit <<= classes_[victim].prey != 0 ? 1U : 0U;
    }
}

const NodeSet& Requests::eligible_for(std::uint32_t partition, std::uint32_t constraint,
                                      std::uint32_t reservation) {
    if (constraint == none && reservation == none) {
        return partitions_[partition];
    }
    const auto [known, is_new] =
        narrowed_.try_emplace({partition, constraint, reservation}, partitions_[partition]);
    if (is_new && constraint != none) {
        known->second.keep(
            NodeSet(workload_->site.nodes.size(), workload_->constraints[constraint]));
    }
    if (is_new && reservation != none) {
        known->second.keep(reservations_[reservation]);
    }
    return known->second;
}

void Requests::cut(const select::PastJob& job, bool in_reservation, Request& request) {
    const select::Site& site = workload_->site;
    const select::Partition* partition =
        job.partition != none ? &site.partitions[job.partition] : nullptr;
    request.partition = partition != nullptr ? job.partition : site.partitions.size();
    request.tier = partition != nullptr ? partition->tier : 1;
    request.eligible =
        &eligible_for(request.partition, job.constraint, in_reservation ? job.reservation : none);

    Demand& piece = request.piece.demand;
    piece.clear();
    request.pooled.clear();
    Amount smallest = job.tasks > 0 ? job.tasks : INT32_MAX;
    for (const select::Need& need : job.job.demand) {
        if (need.amount > 0) {
            (on_nodes_[need.resource] ? piece : request.pooled).push_back(need);
            smallest = on_nodes_[need.resource] ? std::min(smallest, need.amount) : smallest;
        }
    }
    const Amount whole_nodes = select::amount_in(piece, node_resource_);
    const Amount nodes = whole_nodes > 0 ? whole_nodes : job.nodes;
    request.pieces = nodes > 0 ? nodes : smallest;
    request.pieces = piece.empty() ? 0 : request.pieces;
    request.piece.packs = nodes == 0;
    request.piece.is_whole = whole_nodes > 0 || (partition != nullptr && partition->is_exclusive);
    for (select::Need& need : piece) {
        need.amount = (need.amount + request.pieces - 1) / request.pieces;
    }

    const std::uint32_t index = site.preemption.type == PreemptType::qos ? job.qos : job.partition;
    const PreemptClass own = index < classes_.size() ? classes_[index] : PreemptClass();
    request.prey = own.prey;
    request.victims = own.victims;
    request.when_preempted = own.mode;
    request.worth = own.worth;
    request.preemptors = own.preemptors;
}

} // namespace fathom::simulation

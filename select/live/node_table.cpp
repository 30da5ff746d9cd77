// What is free on each node, and which nodes suit a job.
#include "select/live/node_table.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

using select::Suitability;

// A typed GRES is counted again under its bare name.
bool is_device(std::string_view kind) {
    return kind.starts_with("gres/") && kind.find(':') == std::string_view::npos;
}

} // namespace

NodeTable::NodeTable(const View& view)
    : kind_count_(view.kinds.size()), is_judged_(kind_count_),
      capacity_(view.usable.size() * kind_count_) {
    std::vector<select::ResourceId> devices;
    for (const Use& use : view.capacities) {
        if (use.node == no_node) {
            continue;
        }
        capacity_[use.node * kind_count_ + use.kind] += use.amount;
        if (!is_judged_[use.kind] && is_device(view.kinds[use.kind])) {
            devices.push_back(use.kind);
            is_judged_[use.kind] = true;
        }
        is_judged_[use.kind] =
            is_judged_[use.kind] || use.kind == cpu_kind || use.kind == memory_kind;
    }
    free_ = capacity_;
    take(view.running.uses);
    for (const PartitionView& partition : view.partitions) {
        managed_.push_back(partition.managed);
        auto& usable = usable_.emplace_back();
        std::ranges::copy_if(partition.nodes, std::back_inserter(usable),
                             [&](NodeIndex node) { return view.usable[node]; });
        std::ranges::copy_if(usable, std::back_inserter(open_.emplace_back()), [&](NodeIndex node) {
            return free_[node * kind_count_ + cpu_kind] > 0;
        });
    }

    wanted_ = select::DeviceNeeds(devices, kind_count_);
    for (const JobTable* table : {&view.pending, &view.running}) {
        for (const JobView& job : table->jobs) {
            need_.clear();
            for (const Use& use : table->uses_of(job)) {
                if (has_devices() && is_judged_[use.kind] && job.obstacle.empty()) {
                    need_.push_back({use.kind, use.amount});
                }
            }
            wanted_.add(need_);
            devices_awaited_ |=
                table == &view.pending && std::ranges::any_of(devices, [&](Kind device) {
                    return select::amount_in(need_, device) > 0;
                });
        }
    }
}

void NodeTable::take(std::span<const Use> uses) {
    for (const Use& use : uses) {
        // Nodes and kinds may have been added since the table was made.
        if (use.kind < kind_count_ && use.node < free_.size() / kind_count_) {
            free_[use.node * kind_count_ + use.kind] -= use.amount;
        }
    }
}

Shape NodeTable::shape_of(const JobView& job, std::span<const Use> request) const {
    Shape shape{.partition = job.partition,
                .whole_nodes = job.whole_nodes,
                .may_strand = job.may_strand || job.names_nodes || overdue_.contains(job.id)};
    for (const Use& use : request) {
        if (use.kind == node_kind) {
            shape.nodes = use.amount;
        } else if (use.kind < kind_count_ && is_judged_[use.kind]) {
            const Amount each = use.amount / std::max<Amount>(job.pieces, 1);
            shape.each.emplace_back(use.kind, std::max<Amount>(each, 1));
        }
    }
    return shape;
}

Suitability NodeTable::judge(const Shape& shape, NodeIndex node, When when) const {
    if (node >= free_.size() / kind_count_) {
        return Suitability::clear;
    }
    const auto row = [&](const std::vector<Amount>& matrix) {
        return std::span(matrix).subspan(node * kind_count_, kind_count_);
    };
    need_.clear();
    for (const auto& [kind, amount] : shape.each) {
        const bool takes_all = shape.whole_nodes && kind == cpu_kind;
        need_.push_back({kind, takes_all ? std::max(amount, row(capacity_)[kind]) : amount});
    }
    return select::suitability({row(capacity_), row(when == When::now ? free_ : capacity_)}, need_,
                               wanted_);
}

// A job may strand devices if nobody is waiting for them and it leaves a node whose devices are
// usable, or if it would have to even on the empty machine. `stranding` counts such nodes.
bool NodeTable::may_strand(const Shape& shape, Amount stranding) const {
    if (shape.may_strand || shape.partition >= usable_.size() ||
        (!devices_awaited_ && stranding > shape.nodes)) {
        return true;
    }
    Amount missing = shape.nodes;
    return std::ranges::none_of(usable_[shape.partition], [&](NodeIndex node) {
        return judge(shape, node, When::empty) < Suitability::strands_devices && --missing <= 0;
    });
}

bool NodeTable::has_room_for(const Shape& shape) {
    const auto [known, is_new] = room_.try_emplace(shape);
    if (is_new) {
        Amount suitable = 0;
        Amount stranding = 0;
        for (const NodeIndex node : open_[shape.partition]) {
            const Suitability verdict = judge(shape, node, When::now);
            stranding += verdict == Suitability::strands_devices ? 1 : 0;
            if (verdict < Suitability::strands_devices && ++suitable >= shape.nodes) {
                break;
            }
        }
        known->second = suitable >= shape.nodes ||
                        (suitable + stranding >= shape.nodes && may_strand(shape, stranding));
    }
    return known->second;
}

std::vector<std::vector<NodeIndex>>
NodeTable::offers(const Shape& shape, std::span<const NodeIndex> candidates, For purpose) const {
    // The need is an estimate, so a node that looks too full is left for the stock plugin to judge.
    std::vector<std::pair<Suitability, NodeIndex>> judged;
    Amount stranding = 0;
    for (const NodeIndex node : candidates) {
        Suitability verdict = judge(shape, node, When::now);
        stranding += verdict == Suitability::strands_devices ? 1 : 0;
        if (verdict == Suitability::unfit) {
            const Suitability later = judge(shape, node, When::empty);
            const bool keeps_devices_idle =
                later == Suitability::beside_devices || later == Suitability::strands_devices;
            verdict = keeps_devices_idle ? Suitability::strands_devices : Suitability::strands_own;
        }
        judged.emplace_back(verdict, node);
    }
    std::ranges::sort(judged);

    std::vector<std::vector<NodeIndex>> offers;
    std::vector<NodeIndex> nodes;
    for (std::size_t index = 0; index < judged.size(); ++index) {
        const auto [verdict, node] = judged[index];
        const bool widens = index == 0 || judged[index - 1].first != verdict;
        if (widens && verdict == Suitability::strands_devices && !may_strand(shape, stranding)) {
            break;
        }
        if (widens && purpose == For::start && std::ssize(nodes) >= shape.nodes) {
            offers.push_back(nodes);
        }
        nodes.push_back(node);
    }
    if (!nodes.empty()) {
        offers.push_back(std::move(nodes));
    }
    return offers;
}

} // namespace fathom::live

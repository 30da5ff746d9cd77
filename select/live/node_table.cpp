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
                .pieces = std::max<Amount>(job.pieces, 1),
                .packs = job.packs,
                .whole_nodes = job.whole_nodes,
                .may_strand = job.may_strand || job.stock_placement || overdue_.contains(job.id)};
    for (const Use& use : request) {
        if (use.kind < kind_count_ && is_judged_[use.kind]) {
            shape.each.emplace_back(use.kind, std::max<Amount>(use.amount / shape.pieces, 1));
        }
    }
    return shape;
}

NodeTable::Fit NodeTable::judge(const Shape& shape, NodeIndex node, When when) const {
    if (node >= free_.size() / kind_count_) {
        return {Suitability::clear, 1};
    }
    const auto capacity = std::span(capacity_).subspan(node * kind_count_, kind_count_);
    const auto free =
        when == When::empty ? capacity : std::span(free_).subspan(node * kind_count_, kind_count_);
    // Tasks share a device, so only CPUs and memory grow with the pieces on a node.
    const auto grows = [](Kind kind) { return kind == cpu_kind || kind == memory_kind; };
    Amount pieces = shape.packs ? shape.pieces : 1;
    for (const auto& [kind, amount] : shape.each) {
        pieces = grows(kind) ? std::clamp<Amount>(free[kind] / amount, 1, pieces) : pieces;
    }
    need_.clear();
    for (const auto& [kind, amount] : shape.each) {
        const Amount least = shape.whole_nodes && kind == cpu_kind ? capacity[kind] : 0;
        need_.push_back({kind, std::max(grows(kind) ? amount * pieces : amount, least)});
    }
    return {select::suitability({capacity, free}, need_, wanted_), pieces};
}

// A job may strand devices if nobody is waiting for them and it can leave out one of the nodes
// where it would, or if it would have to strand some even on the empty machine.
bool NodeTable::may_strand(const Shape& shape, Supply stranding) const {
    if (shape.may_strand || shape.partition >= usable_.size() ||
        (!devices_awaited_ && stranding.all - stranding.most >= shape.pieces)) {
        return true;
    }
    Amount missing = shape.pieces;
    return std::ranges::none_of(usable_[shape.partition], [&](NodeIndex node) {
        const Fit fit = judge(shape, node, When::empty);
        missing -= fit.verdict < Suitability::strands_devices ? fit.pieces : 0;
        return missing <= 0;
    });
}

bool NodeTable::has_room_for(const Shape& shape) {
    const auto [known, is_new] = room_.try_emplace(shape, true);
    if (!is_new) {
        return known->second;
    }
    Amount missing = shape.pieces;
    Supply stranding;
    for (const NodeIndex node : open_[shape.partition]) {
        const Fit fit = judge(shape, node, When::now);
        stranding.add(fit.verdict == Suitability::strands_devices ? fit.pieces : 0);
        missing -= fit.verdict < Suitability::strands_devices ? fit.pieces : 0;
        if (missing <= 0) {
            return true;
        }
    }
    known->second = stranding.all >= missing && may_strand(shape, stranding);
    return known->second;
}

std::vector<std::vector<NodeIndex>>
NodeTable::offers(const Shape& shape, std::span<const NodeIndex> candidates, For purpose) const {
    std::vector<std::pair<Fit, NodeIndex>> judged;
    Supply stranding;
    for (const NodeIndex node : candidates) {
        Fit fit = judge(shape, node, When::now);
        stranding.add(fit.verdict == Suitability::strands_devices ? fit.pieces : 0);
        // The need is an estimate, so a node that looks full is left for the stock plugin to judge.
        if (fit.verdict == Suitability::unfit) {
            const Suitability later = judge(shape, node, When::empty).verdict;
            const bool keeps_devices_idle =
                later == Suitability::beside_devices || later == Suitability::strands_devices;
            fit = {keeps_devices_idle ? Suitability::strands_devices : Suitability::strands_own, 0};
        }
        judged.emplace_back(fit, node);
    }
    std::ranges::sort(judged, {}, [](const auto& entry) { return entry.first.verdict; });

    std::vector<std::vector<NodeIndex>> offers;
    std::vector<NodeIndex> nodes;
    Amount missing = shape.pieces;
    for (std::size_t index = 0; index < judged.size(); ++index) {
        const auto [fit, node] = judged[index];
        const bool widens = index == 0 || judged[index - 1].first.verdict != fit.verdict;
        if (widens && fit.verdict == Suitability::strands_devices &&
            !may_strand(shape, stranding)) {
            break;
        }
        if (widens && purpose == For::start && missing <= 0) {
            offers.push_back(nodes);
        }
        nodes.push_back(node);
        missing -= fit.pieces;
    }
    if (!nodes.empty()) {
        offers.push_back(std::move(nodes));
    }
    return offers;
}

} // namespace fathom::live

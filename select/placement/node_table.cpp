// What is free on each node, and which nodes suit a job.
#include "select/placement/node_table.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

using select::Suitability;

// A typed GRES is counted again under its bare name.
bool is_device(std::string_view kind) {
    return kind.starts_with("gres/") && kind.find(':') == std::string_view::npos;
}

// One of the nodes that Slurm would consider for a job.
struct Choice {
    NodeIndex node = 0;
    std::uint64_t weight = 0;
    Amount pieces = 0;
    Suitability verdict{};
};

// Slurm takes the lightest nodes that will do. So it takes all that are lighter than some weight,
// none that are heavier, and holds those of that weight equal.
std::uint64_t weight_at_the_margin(std::vector<Choice>& choices, Amount pieces) {
    if (!std::ranges::is_sorted(choices, {}, &Choice::weight)) {
        std::ranges::stable_sort(choices, {}, &Choice::weight);
    }
    const auto last = std::ranges::find_if(choices, [&](const Choice& choice) {
        pieces -= choice.pieces;
        return pieces <= 0;
    });
    return last != choices.end() ? last->weight : UINT64_MAX;
}

} // namespace

NodeTable::NodeTable(const Machine& machine)
    : kind_count_(machine.kinds.size()), is_judged_(kind_count_),
      capacity_(machine.nodes.size() * kind_count_), open_(machine.nodes.size()),
      has_topology_(machine.has_topology) {
    std::vector<select::ResourceId> devices;
    for (const Use& use : machine.capacities) {
        if (use.node == no_node) {
            continue;
        }
        capacity_[use.node * kind_count_ + use.kind] += use.amount;
        if (!is_judged_[use.kind] && is_device(machine.kinds[use.kind])) {
            devices.push_back(use.kind);
            is_judged_[use.kind] = true;
        }
        is_judged_[use.kind] =
            is_judged_[use.kind] || use.kind == cpu_kind || use.kind == memory_kind;
    }
    judges_any_ = std::ranges::count(is_judged_, true) > 0;
    free_ = capacity_;
    firmly_free_ = capacity_;
    wanted_ = select::DeviceNeeds(devices, kind_count_);

    for (NodeIndex node = 0; node < machine.nodes.size(); ++node) {
        weights_.push_back(machine.nodes[node].weight);
        open_.set(node, true);
    }
    for (const PartitionView& partition : machine.partitions) {
        managed_.push_back(partition.managed);
        select::NodeSet& usable = usable_.emplace_back(machine.nodes.size());
        for (const NodeIndex node : partition.nodes) {
            usable.set(node, machine.nodes[node].usable);
        }
    }
}

void NodeTable::take(const JobView& job, std::span<const Use> uses, Amount sign) {
    room_.clear();
    for (const Use& use : uses) {
        // Nodes and kinds may have been added since the table was made.
        if (use.kind >= kind_count_ || use.node >= weights_.size()) {
            continue;
        }
        const std::size_t place = use.node * kind_count_ + use.kind;
        free_[place] -= sign * use.amount;
        firmly_free_[place] -= job.prey_for(use.kind) == 0 ? sign * use.amount : 0;
        if (use.kind == cpu_kind) {
            open_.set(use.node, firmly_free_[place] > 0);
            preemptible_cpus_ += job.prey != 0 ? sign * use.amount : 0;
        }
    }
}

void NodeTable::count(const JobView& job, std::span<const Use> uses, bool is_pending, int sign) {
    // No job is kept waiting for the sake of one that could be preempted.
    if (!has_devices() || job.prey != 0 || !job.obstacle.empty()) {
        return;
    }
    need_.clear();
    for (const Use& use : uses) {
        if (use.kind < kind_count_ && is_judged_[use.kind]) {
            select::add_need(need_, use.kind, use.amount);
        }
    }
    if (wanted_.count(need_, sign)) {
        awaiting_devices_ += is_pending ? sign : 0;
        room_.clear();
    }
}

void NodeTable::let_lead(std::vector<std::uint32_t> ids) {
    leading_ = std::move(ids);
    std::ranges::sort(leading_);
}

bool NodeTable::wants_devices(std::span<const Use> request) const {
    return std::ranges::any_of(
        wanted_.devices(), [&](const auto& device) { return total_of(request, device.id) > 0; });
}

const Shape& NodeTable::shape_of(const JobView& job, std::span<const Use> request) const {
    Shape& shape = shape_;
    shape.partition = job.partition;
    shape.pieces = std::max<Amount>(job.pieces, 1);
    shape.packs = job.packs;
    shape.whole_nodes = job.whole_nodes;
    // Fewer nodes to choose from would change whom a job preempts.
    shape.preempts = job.victims != 0 && preemptible_cpus_ > 0;
    shape.is_steered = has_devices() && manages(job.partition) && !job.stock_placement &&
                       job.prey == 0 && !shape.preempts && !has_topology_;
    shape.may_strand = !shape.is_steered || job.may_strand || is_overdue(job.id) ||
                       std::ranges::binary_search(leading_, job.id);
    shape.each.clear();
    for (const Use& use : request) {
        if (use.kind < kind_count_ && is_judged_[use.kind]) {
            shape.each.emplace_back(use.kind, std::max<Amount>(use.amount / shape.pieces, 1));
        }
    }
    return shape;
}

NodeTable::Fit NodeTable::judge(const Shape& shape, NodeIndex node, When when) const {
    if (node >= weights_.size()) {
        return {Suitability::clear, 1};
    }
    const auto capacity = row(capacity_, node);
    const auto firmly_free = when == When::empty ? capacity : row(firmly_free_, node);
    const auto free = when == When::empty || shape.preempts ? firmly_free : row(free_, node);
    // Tasks share a device, so only CPUs and memory grow with the pieces on a node.
    const auto grows = [](Kind kind) { return kind == cpu_kind || kind == memory_kind; };
    Amount pieces = shape.packs ? shape.pieces : 1;
    for (const auto& [kind, amount] : shape.each) {
        if (free[kind] < (shape.whole_nodes && kind == cpu_kind ? capacity[kind] : amount)) {
            return {Suitability::unfit, 0};
        }
        pieces = grows(kind) && pieces > 1 ? std::min(free[kind] / amount, pieces) : pieces;
    }
    need_.clear();
    for (const auto& [kind, amount] : shape.each) {
        const Amount least = shape.whole_nodes && kind == cpu_kind ? capacity[kind] : 0;
        need_.push_back({kind, std::max(grows(kind) ? amount * pieces : amount, least)});
    }
    const Suitability verdict = select::suitability({capacity, firmly_free}, need_, wanted_);
    return {verdict, verdict == Suitability::unfit ? 0 : pieces};
}

bool NodeTable::has_clean_room(const Shape& shape, When when, std::uint64_t heaviest) const {
    const select::NodeSet& usable = usable_[shape.partition];
    Amount missing = shape.pieces;
    return usable.any_shared(when == When::now ? open_ : usable, [&](NodeIndex node) {
        if (weights_[node] <= heaviest) {
            const Fit fit = judge(shape, node, when);
            missing -= fit.verdict < Suitability::strands_devices ? fit.pieces : 0;
        }
        return missing <= 0;
    });
}

// A job may strand devices if nobody is waiting for them and it can leave out one of the nodes
// where it would. It may too if the alternative is a heavier node, now or on the empty machine.
bool NodeTable::may_strand(const Shape& shape, Stranding stranding) const {
    if (shape.may_strand ||
        (awaiting_devices_ == 0 && stranding.all - stranding.most >= shape.pieces)) {
        return true;
    }
    return !has_clean_room(shape, When::empty, stranding.lightest) ||
           (!has_clean_room(shape, When::now, stranding.lightest) &&
            has_clean_room(shape, When::now, UINT64_MAX));
}

bool NodeTable::has_room_for(const JobView& job, std::span<const Use> request) {
    if (!judges_any_) {
        return true;
    }
    const Shape& shape = shape_of(job, request);
    const auto [known, is_new] = room_.try_emplace(shape, true);
    if (!is_new) {
        return known->second;
    }
    Amount missing = shape.pieces;
    Stranding stranding;
    const bool has_enough = usable_[shape.partition].any_shared(open_, [&](NodeIndex node) {
        const Fit fit = judge(shape, node, When::now);
        if (fit.verdict == Suitability::strands_devices && !shape.may_strand) {
            stranding.add(fit.pieces, weights_[node]);
        } else {
            missing -= fit.pieces;
        }
        return missing <= 0;
    });
    known->second = has_enough || (stranding.all >= missing && may_strand(shape, stranding));
    return known->second;
}

Amount NodeTable::open_nodes(std::uint32_t partition, Amount most) const {
    Amount count = 0;
    usable_[partition].any_shared(open_, [&](NodeIndex) { return ++count >= most; });
    return count;
}

std::vector<std::vector<NodeIndex>>
NodeTable::offers(const Shape& shape, std::span<const NodeIndex> candidates, For purpose) const {
    if (!shape.is_steered) {
        return {{candidates.begin(), candidates.end()}};
    }
    std::vector<Choice> choices;
    choices.reserve(candidates.size());
    Stranding stranding;
    for (const NodeIndex node : candidates) {
        Fit fit = judge(shape, node, When::now);
        // The need is an estimate, so a node that looks full is left for the stock plugin to judge.
        if (fit.verdict == Suitability::unfit) {
            const Suitability later = judge(shape, node, When::empty).verdict;
            const bool keeps_devices_idle =
                later == Suitability::beside_devices || later == Suitability::strands_devices;
            fit.verdict =
                keeps_devices_idle ? Suitability::strands_devices : Suitability::strands_own;
        }
        if (fit.verdict == Suitability::strands_devices) {
            stranding.add(fit.pieces, weight_of(node));
        }
        choices.push_back({node, weight_of(node), fit.pieces, fit.verdict});
    }
    const std::uint64_t margin = weight_at_the_margin(choices, shape.pieces);
    for (Choice& choice : choices) {
        if (choice.weight > margin) {
            choice.verdict = Suitability::unfit;
        } else if (choice.weight < margin && margin != UINT64_MAX && choice.pieces > 0) {
            choice.verdict = Suitability::clear;
        }
    }
    std::ranges::stable_sort(choices, {}, &Choice::verdict);

    std::vector<std::vector<NodeIndex>> offers;
    std::vector<NodeIndex> nodes;
    Amount missing = shape.pieces;
    for (std::size_t index = 0; index < choices.size(); ++index) {
        const Choice& choice = choices[index];
        const bool widens = index == 0 || choices[index - 1].verdict != choice.verdict;
        if (widens && choice.verdict == Suitability::strands_devices &&
            !may_strand(shape, stranding)) {
            break;
        }
        if (widens && purpose == For::start && missing <= 0) {
            offers.push_back(nodes);
        }
        nodes.push_back(choice.node);
        missing -= choice.pieces;
    }
    if (!nodes.empty()) {
        offers.push_back(std::move(nodes));
    }
    return offers;
}

} // namespace fathom::live

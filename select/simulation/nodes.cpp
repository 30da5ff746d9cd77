#include "select/simulation/nodes.hpp"

#include <numeric>

namespace fathom::simulation {

Nodes::Nodes(const select::Site& site, const Requests& requests) : open_(site.nodes.size()) {
    Fixed fixed{.width = site.resources.size(), .anchor = requests.anchor()};
    for (NodeIndex node = 0; node < site.nodes.size(); ++node) {
        const select::Amounts& capacity = site.nodes[node].capacity;
        free_.insert(free_.end(), capacity.begin(), capacity.end());
        free_.resize((node + 1) * fixed.width);
        fixed.anchors.push_back(fixed.width > 0 ? free_[node * fixed.width + fixed.anchor] : 0);
        open_.set(node, true);
    }
    std::vector<NodeIndex> order(site.nodes.size());
    std::iota(order.begin(), order.end(), 0);
    const auto weight_of = [&](NodeIndex node) { return site.nodes[node].weight; };
    std::ranges::stable_sort(order, {}, weight_of);
    fixed.places.resize(order.size());
    for (std::uint32_t place = 0; place < order.size(); ++place) {
        if (place == 0 || weight_of(order[place]) != weight_of(order[place - 1])) {
            fixed.by_weight.emplace_back(order.size());
        }
        fixed.by_weight.back().set(order[place], true);
        fixed.places[order[place]] = place;
    }
    fixed.all = open_;
    fixed_ = std::make_shared<const Fixed>(std::move(fixed));
}

Amount Nodes::room_on(NodeIndex node, const Piece& piece) const {
    const auto free = std::span(free_).subspan(node * fixed_->width, fixed_->width);
    if ((piece.is_whole && free[fixed_->anchor] < fixed_->anchors[node]) ||
        !select::fits(piece.demand, free)) {
        return 0;
    }
    Amount room = piece.packs ? INT32_MAX : 1;
    for (std::size_t index = 0; room > 1 && index < piece.demand.size(); ++index) {
        room = std::min(room, free[piece.demand[index].resource] / piece.demand[index].amount);
    }
    return room;
}

void Nodes::add(const Piece& piece, std::span<const Part> parts, Amount sign) {
    for (const Part& part : parts) {
        const auto free = std::span(free_).subspan(part.node * fixed_->width, fixed_->width);
        for_each_holding(piece, part, [&](select::ResourceId resource, Amount amount) {
            free[resource] += sign * amount;
        });
        open_.set(part.node, free[fixed_->anchor] > 0);
    }
}

bool Nodes::select(const Request& request, const NodeSet& usable, Parts& parts) const {
    parts.clear();
    Amount missing = request.pieces;
    return missing == 0 || any_open(request.piece, usable, [&](NodeIndex node) {
               if (const Amount pieces = std::min(room_on(node, request.piece), missing)) {
                   parts.push_back({node, pieces});
                   missing -= pieces;
               }
               return missing == 0;
           });
}

} // namespace fathom::simulation

// What is free on each node, and where select/cons_tres would put a job.
#pragma once

#include "select/simulation/request.hpp"

#include <memory>

namespace fathom::simulation {

struct Part {
    NodeIndex node = 0;
    Amount pieces = 0;
};

using Parts = std::vector<Part>;

// A copy is cheap enough to look ahead with.
class Nodes {
public:
    Nodes(const select::Site& site, const Requests& requests);

    // How many such pieces the node could take.
    [[nodiscard]] Amount room_on(NodeIndex node, const Piece& piece) const;

    // Calls visit(resource, amount) for all that the part holds.
    template <typename Visit>
    void for_each_holding(const Piece& piece, Part part, Visit visit) const {
        if (piece.is_whole) {
            visit(fixed_->anchor, fixed_->anchors[part.node]);
        }
        for (const select::Need& need : piece.demand) {
            if (!piece.is_whole || need.resource != fixed_->anchor) {
                visit(need.resource, need.amount * part.pieces);
            }
        }
    }

    void take(const Piece& piece, std::span<const Part> parts) { add(piece, parts, -1); }
    void release(const Piece& piece, std::span<const Part> parts) { add(piece, parts, 1); }

    // The lightest nodes with room, and among those the first.
    bool select(const Request& request, const NodeSet& usable, Parts& parts) const;

    // No node outside this set has room.
    [[nodiscard]] const NodeSet& open_for(const Piece& piece) const {
        return piece.is_whole || select::amount_in(piece.demand, fixed_->anchor) > 0 ? open_
                                                                                     : fixed_->all;
    }

    // Calls visit(node) for the usable nodes that may have room, in that order, until it is true.
    template <typename Visit>
    bool any_open(const Piece& piece, const NodeSet& usable, Visit visit) const {
        const NodeSet& open = open_for(piece);
        return std::ranges::any_of(fixed_->by_weight, [&](const NodeSet& equals) {
            return equals.any_shared(
                open, [&](NodeIndex node) { return usable.contains(node) && visit(node); });
        });
    }

    // The nodes in the order in which they are chosen.
    [[nodiscard]] std::uint32_t place_of(NodeIndex node) const { return fixed_->places[node]; }

private:
    struct Fixed {
        std::size_t width = 0;
        select::ResourceId anchor = 0;
        select::Amounts anchors; // each node's capacity of it
        NodeSet all;
        std::vector<NodeSet> by_weight;
        std::vector<std::uint32_t> places;
    };

    void add(const Piece& piece, std::span<const Part> parts, Amount sign);

    std::shared_ptr<const Fixed> fixed_;
    select::Amounts free_; // a row for each node
    NodeSet open_;         // those with some of the anchor free
};

} // namespace fathom::simulation

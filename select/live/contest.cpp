// Which associations are over their share.
#include "select/live/contest.hpp"
#include "select/knobs.hpp"

#include <algorithm>
#include <cmath>

namespace fathom::live {

void Contest::begin(std::span<const ShareView> shares) {
    for (const std::uint32_t share : entered_) {
        places_[share] = {};
    }
    entered_.clear();
    shares_ = shares;
    places_.resize(shares.size());
}

void Contest::enter(std::uint32_t share) {
    const auto first = std::ssize(entered_);
    while (share < places_.size() && !std::exchange(places_[share].has_entered, true)) {
        entered_.push_back(share);
        const ShareView& own = shares_[share];
        share = own.parent;
        if (share < places_.size()) {
            places_[share].rival_shares += own.share;
            places_[share].rival_usage += own.usage;
        }
    }
    std::reverse(entered_.begin() + first, entered_.end());
}

void Contest::settle() {
    for (const std::uint32_t share : entered_) {
        const ShareView& own = shares_[share];
        if (own.parent >= places_.size()) {
            continue;
        }
        const Place& parent = places_[own.parent];
        const double due = own.share * shares_[own.parent].usage;
        const double due_among_rivals =
            parent.rival_shares > 0 ? own.share / parent.rival_shares * parent.rival_usage : 0;
        Place& place = places_[share];
        place.is_over = {own.usage > (1.02 + knob[0]) * due, own.usage > (1.02 + knob[1]) * due_among_rivals};
        const bool top = shares_[own.parent].parent == no_share;
        if (!top && knob[5] > 0) place.is_over = {};
        const double ratio = (own.usage + 1e-9) / (due_among_rivals + 1e-9);
        place.handicap = parent.handicap + static_cast<float>(-knob[2] * own.factor + (top ? knob[3] : knob[4]) * std::log(ratio + 0.1 + knob[6]));
    }
}

std::int32_t Contest::place(std::uint32_t share, std::int32_t least) {
    const auto for_each_level = [&](auto visit) {
        for (std::uint32_t level = share;
             level < places_.size() && shares_[level].parent < places_.size();
             level = shares_[level].parent) {
            for (const Measure measure : {against_all, against_rivals}) {
                visit(places_[level].is_over[measure],
                      places_[shares_[level].parent].depth_for_over[measure]);
            }
        }
    };
    std::int32_t depth = least;
    for_each_level([&](bool is_over, std::int32_t for_over) {
        depth = is_over ? std::max(depth, for_over) : depth;
    });
    for_each_level([&](bool is_over, std::int32_t& for_over) {
        for_over = is_over ? for_over : std::max(for_over, depth + 1);
    });
    return depth;
}

} // namespace fathom::live

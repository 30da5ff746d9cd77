// How the associations that have jobs waiting stand to each other in fair share.
#include "select/live/contest.hpp"

#include <algorithm>
#include <cmath>

namespace fathom::live {
namespace {

// An association may exceed its share by this factor and still count as within it.
constexpr double share_margin = 1.02;

// Those ahead yield to a rival once its credit, times its backlog in machines, is this part of the
// usage that is due to it. One with little waiting loses little by a delay, and has to wait longer.
constexpr double credit_to_be_owed = 0.25;
constexpr double full_backlog = 2;

// The jobs of the user whom fair share ranks last seem e^2 times as long as those of the first.
constexpr double handicap_range = 2;

} // namespace

void Contest::begin(const View& view) {
    const Seconds elapsed = std::max(view.now - std::exchange(date_, view.now), Seconds(0));
    decay_ = view.half_life > Seconds(0) ? std::exp2(-RealSeconds(elapsed) / view.half_life) : 1;
    ++contests_;
    entered_.clear();
    shares_ = view.shares;
    places_.resize(shares_.size());
}

void Contest::enter(std::uint32_t share, double size) {
    const std::uint32_t own = share;
    const auto first = std::ssize(entered_);
    for (; share < places_.size() && places_[share].entered_in != contests_;
         share = shares_[share].parent) {
        Place& place = places_[share];
        if (place.entered_in + 1 != contests_) {
            place = {.usage = shares_[share].usage / decay_};
        }
        place.entered_in = contests_;
        place.backlog = place.rival_shares = place.rival_usage = place.taken_by_leaders = 0;
        entered_.push_back(share);
    }
    std::reverse(entered_.begin() + first, entered_.end());
    for (share = own; share < places_.size(); share = shares_[share].parent) {
        places_[share].backlog += size;
    }
}

void Contest::settle() {
    for (const std::uint32_t share : entered_) {
        const ShareView& own = shares_[share];
        Place& place = places_[share];
        const double taken = own.usage - std::exchange(place.usage, own.usage) * decay_;
        if (own.parent < places_.size()) {
            Place& parent = places_[own.parent];
            parent.rival_shares += own.share;
            parent.rival_usage += own.usage;
            parent.taken_by_leaders += place.is_ahead ? taken : 0;
        }
        place.credit = place.credit * decay_ - (place.is_ahead ? taken : 0);
    }
    for (const std::uint32_t share : entered_) {
        const ShareView& own = shares_[share];
        if (own.parent >= places_.size()) {
            continue;
        }
        const Place& parent = places_[own.parent];
        Place& place = places_[share];
        const double part = parent.rival_shares > 0 ? own.share / parent.rival_shares : 0;
        const double gained = place.is_ahead ? 0 : part * parent.taken_by_leaders;
        place.credit = std::max(place.credit + gained, 0.0);

        const double due_among_rivals = part * parent.rival_usage;
        place.is_ahead = own.usage > share_margin * due_among_rivals;
        const bool is_owed = place.credit * std::min(place.backlog, full_backlog) >
                             credit_to_be_owed * due_among_rivals;
        place.yields = {is_over(share), place.is_ahead};
        place.is_yielded_to = {!is_over(share), !place.is_ahead && is_owed};
    }
}

bool Contest::is_over(std::uint32_t share) const {
    const ShareView& own = shares_[share];
    return own.parent < shares_.size() &&
           own.usage > share_margin * (own.share * shares_[own.parent].usage);
}

void Contest::stand_by(std::uint32_t share) {
    for (; share < places_.size() && places_[share].entered_in != contests_ &&
           std::exchange(places_[share].stood_by_in, contests_) != contests_;
         share = shares_[share].parent) {
        places_[share].yields = {is_over(share), false};
        places_[share].is_yielded_to = {!is_over(share), false};
        entered_.push_back(share);
    }
}

float Contest::handicap_of(std::uint32_t share) const {
    return share < shares_.size()
               ? static_cast<float>(handicap_range * (0.5 - shares_[share].factor))
               : 0;
}

void Contest::begin_line() {
    for (const std::uint32_t share : entered_) {
        places_[share].depth_to_yield = {};
    }
}

std::int32_t Contest::place(std::uint32_t share, std::int32_t least) {
    const auto for_each_level = [&](auto visit) {
        for (std::uint32_t level = share;
             level < places_.size() && shares_[level].parent < places_.size();
             level = shares_[level].parent) {
            for (const Measure measure : {against_all, against_rivals}) {
                visit(places_[level], measure,
                      places_[shares_[level].parent].depth_to_yield[measure]);
            }
        }
    };
    std::int32_t depth = least;
    for_each_level([&](const Place& place, Measure measure, std::int32_t to_yield) {
        depth = place.yields[measure] ? std::max(depth, to_yield) : depth;
    });
    for_each_level([&](const Place& place, Measure measure, std::int32_t& to_yield) {
        to_yield = place.is_yielded_to[measure] ? std::max(to_yield, depth + 1) : to_yield;
    });
    return depth;
}

} // namespace fathom::live

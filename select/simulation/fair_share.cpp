// Fair-share factors from shares and usage: Fair Tree, the classic formula, or depth-oblivious.
#include "select/simulation/fair_share.hpp"

#include <cmath>
#include <limits>

namespace fathom::simulation {
namespace {

// Takes one pass where the order has hardly changed.
template <class Item, class Less>
void sort_again(std::vector<Item>& items, Less less) {
    auto next = std::is_sorted_until(items.begin(), items.end(), less);
    while (next != items.end()) {
        std::rotate(std::upper_bound(items.begin(), next, *next, less), next, next + 1);
        next = std::is_sorted_until(next, items.end(), less);
    }
}

} // namespace

FairShare::FairShare(const select::Site& site)
    : settings_(&site.priority), factors_(site.associations.size()) {
    for (std::uint32_t index = 0; index < site.associations.size(); ++index) {
        const select::Association& association = site.associations[index];
        const bool is_root = association.parent == select::none;
        const bool is_user = !association.user.empty();
        const bool uses_parent = !is_root && !association.shares;
        const std::uint32_t above = is_root ? live::no_share : places_[association.parent];
        places_.push_back(uses_parent ? above : static_cast<std::uint32_t>(levels_.size()));
        if (!uses_parent) {
            levels_.emplace_back().association = index;
            views_.push_back({.parent = above, .share = 1});
        }
        if (!is_root && (is_user || !uses_parent)) {
            levels_[above].members.push_back(
                {.shares = static_cast<double>(association.shares.value_or(0)),
                 .association = index,
                 .place = places_.back(),
                 .is_user = is_user,
                 .uses_parent = uses_parent});
        }
        users_ += is_user ? 1 : 0;
    }
    for (const Level& level : levels_) {
        double total = 0;
        for (const Member& member : level.members) {
            total += member.shares;
        }
        for (const Member& member : level.members) {
            if (!member.uses_parent) {
                views_[member.place].share = member.shares / std::max(total, 1.0);
                levels_[member.place].share = level.share * views_[member.place].share;
            }
        }
    }
}

void FairShare::calculate(std::span<const double> usage) {
    if (levels_.empty()) {
        return;
    }
    views_.front().usage = usage.front();
    if (settings_->is_fair_tree) {
        Ranking ranking{.rank = users_, .users_left = users_};
        rank_members(levels_.front(), false, usage, ranking);
    } else {
        weigh_members(levels_.front(), usage);
    }
}

// Slurm's manual says that tied accounts are merged, but its code takes them one by one, and only
// lets the first user of each share the rank of the user before.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree of accounts
void FairShare::rank_members(Level& level, bool is_tied, std::span<const double> usage,
                             Ranking& ranking) {
    for (Member& member : level.members) {
        if (member.shares > 0) {
            member.load = usage[member.association] / member.shares;
        } else if (!member.uses_parent) {
            member.load = std::numeric_limits<double>::infinity();
        }
    }
    sort_again(level.members, [](const Member& left, const Member& right) {
        if (left.load != right.load) {
            return left.load < right.load;
        }
        return left.is_user != right.is_user ? left.is_user : left.association < right.association;
    });
    const Member* previous = nullptr;
    for (const Member& member : level.members) {
        is_tied = previous != nullptr ? previous->load == member.load : is_tied;
        previous = &member;
        live::ShareView& view = views_[member.place];
        if (!member.uses_parent) {
            view.usage = usage[member.association];
        }
        if (member.is_user) {
            ranking.rank = is_tied ? ranking.rank : ranking.users_left;
            ranking.users_left -= 1;
            view.factor = factors_[member.association] = ranking.rank / users_;
        } else {
            rank_members(levels_[member.place], is_tied, usage, ranking);
        }
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree of accounts
void FairShare::weigh_members(const Level& level, std::span<const double> usage) {
    const double scale = usage.front() > 0 ? 1 / usage.front() : 0;
    const bool is_root = &level == &levels_.front();
    const bool is_oblivious = settings_->is_depth_oblivious;

    // Depth-oblivious: the further an account is from its share, the less a member can make up.
    const double excess = level.share > 0 ? level.effective_usage / level.share : 0;
    double of_members = 0;
    double damping = 1;
    if (is_oblivious && excess > 0) {
        for (const Member& member : level.members) {
            of_members += member.uses_parent ? 0 : usage[member.association] * scale;
        }
        damping = 1 / (1 + std::pow(5 * std::log(excess), 2));
    }

    for (const Member& member : level.members) {
        Level& own = levels_[member.place];
        live::ShareView& view = views_[member.place];
        if (!member.uses_parent) {
            view.usage = usage[member.association];
            const double used = view.usage * scale;
            own.effective_usage = used;
            if (!is_root && !is_oblivious) {
                own.effective_usage += (level.effective_usage - used) * view.share;
            } else if (!is_root && excess > 0 && used > 0 && view.share > 0) {
                const double local = used / (of_members * view.share);
                const bool makes_up = (excess - 1) * (local - 1) < 0;
                own.effective_usage =
                    own.share * excess * (makes_up ? std::pow(local, damping) : local);
            }
        }
        if (!member.is_user) {
            weigh_members(own, usage);
        } else if (own.share > 0) {
            view.factor = factors_[member.association] =
                std::exp2(-own.effective_usage / (own.share * settings_->dampening));
        }
    }
}

} // namespace fathom::simulation

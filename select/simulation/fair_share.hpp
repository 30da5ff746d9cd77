// Fair-share factors from shares and usage: Fair Tree, the classic formula, or depth-oblivious.
#pragma once

#include "select/live/view.hpp"
#include "select/site/site.hpp"

namespace fathom::simulation {

class FairShare {
public:
    // The site must outlive it.
    explicit FairShare(const select::Site& site);

    // `usage` is that of each association.
    void calculate(std::span<const double> usage);

    [[nodiscard]] double factor_of(std::uint32_t association) const {
        return factors_[association];
    }

    // One with Fairshare=parent has the place of its parent.
    [[nodiscard]] const std::vector<live::ShareView>& views() const { return views_; }
    [[nodiscard]] std::uint32_t place_of(std::uint32_t association) const {
        return places_[association];
    }

private:
    // An association among its siblings. Fair Tree takes the lowest load first.
    struct Member {
        double load = 0; // its usage for each share
        double shares = 0;
        std::uint32_t association = 0;
        std::uint32_t place = 0;
        bool is_user = false;
        bool uses_parent = false;
    };

    // An association that has shares of its own.
    struct Level {
        std::uint32_t association = 0;
        double share = 1;           // of the whole machine
        double effective_usage = 1; // likewise
        std::vector<Member> members;
    };

    struct Ranking {
        double rank = 0; // of the last user
        double users_left = 0;
    };

    void rank_members(Level& level, bool is_tied, std::span<const double> usage, Ranking& ranking);
    void weigh_members(const Level& level, std::span<const double> usage);

    const select::PrioritySettings* settings_;
    double users_ = 0;
    std::vector<std::uint32_t> places_; // in levels_ and views_
    std::vector<Level> levels_;
    std::vector<live::ShareView> views_;
    std::vector<double> factors_;
};

} // namespace fathom::simulation

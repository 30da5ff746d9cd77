// Which associations are over their share: against all their siblings, as Slurm has it, and against
// those that have jobs waiting for the same nodes.
#pragma once

#include "select/live/view.hpp"

namespace fathom::live {

class Contest {
public:
    // The shares must stay as they are until the next call.
    void begin(std::span<const ShareView> shares);

    // The association has a job waiting. All enter before anything is asked.
    void enter(std::uint32_t share);
    void settle();

    // How much longer its jobs should seem, as a logarithm.
    [[nodiscard]] float handicap_of(std::uint32_t share) const {
        return share < places_.size() ? places_[share].handicap : 0;
    }

    // Jobs come in Slurm's order. Two are compared where their paths through the tree part: one
    // whose branch is over its share must go behind each earlier one whose branch is not. Returns
    // the job's depth, which is at least `least`, and more than that of each job it goes behind.
    std::int32_t place(std::uint32_t share, std::int32_t least);

private:
    enum Measure { against_all, against_rivals, measures };

    struct Place {
        bool has_entered = false;
        double rival_shares = 0; // of those right below it that have entered
        double rival_usage = 0;
        std::array<bool, measures> is_over{};
        std::array<std::int32_t, measures> depth_for_over{}; // for those right below it
        float handicap = 0;
    };

    std::span<const ShareView> shares_;
    std::vector<Place> places_;
    std::vector<std::uint32_t> entered_; // a parent before its children
};

} // namespace fathom::live

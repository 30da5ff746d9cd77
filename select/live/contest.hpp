// How the associations that have jobs waiting stand to each other in fair share.
//
// One that is over its share goes behind one that is not. That alone holds nobody to a share while
// most accounts are idle, since the busy ones are then all over. So they are also measured against
// their rivals: the siblings that have jobs waiting too. One that is behind its rivals gains a
// credit for all that those ahead go on using, until its queue is empty or it has caught up.
#pragma once

#include "select/live/view.hpp"

namespace fathom::live {

class Contest {
public:
    // The view must stay as it is until the next call.
    void begin(const View& view);

    // The association has a job waiting, for this part of the machine. All enter before anything is
    // asked.
    void enter(std::uint32_t share, double size);
    void settle();

    // After settle(): the association has a job that cannot start yet, which makes it nobody's
    // rival.
    void stand_by(std::uint32_t share);

    // How much longer its jobs should seem, as a logarithm.
    [[nodiscard]] float handicap_of(std::uint32_t share) const;

    // For each domain: begin_line(), and then place() for its jobs in Slurm's order. Two jobs are
    // compared where their paths through the tree part. Returns the job's depth, which is at least
    // `least`, and more than that of each earlier job that it must yield to.
    void begin_line();
    std::int32_t place(std::uint32_t share, std::int32_t least);

private:
    enum Measure { against_all, against_rivals, measures };

    struct Place {
        std::uint64_t entered_in = 0; // the last such contest
        double usage = 0;             // then
        std::uint64_t stood_by_in = 0;
        double credit = 0;
        double backlog = 0;    // the sizes of its waiting jobs
        bool is_ahead = false; // of its rivals

        std::array<bool, measures> yields{};
        std::array<bool, measures> is_yielded_to{};

        // Of those right below it that have entered.
        double rival_shares = 0;
        double rival_usage = 0;
        double taken_by_leaders = 0; // since the last contest
        std::array<std::int32_t, measures> depth_to_yield{};
    };

    [[nodiscard]] bool is_over(std::uint32_t share) const;

    std::span<const ShareView> shares_;
    std::vector<Place> places_;
    std::vector<std::uint32_t> entered_; // a parent before its children
    std::uint64_t contests_ = 1;
    Timestamp date_;
    double decay_ = 1; // since the last contest
};

} // namespace fathom::live

// What the planner remembers of a pending job from one pass to the next: how long it was not
// eligible, and whether Slurm refused it after it was chosen.
#pragma once

#include "select/live/view.hpp"

namespace fathom::live {

// What an attempt is judged by.
struct Clock {
    Timestamp now;
    Timestamp last_end;     // of any job
    Timestamp last_release; // when an epilog last held nodes, as far as is known
    std::uint64_t decisions = 0;
    bool was_releasing = false;
    bool is_first_view = true;

    void advance(const View& view);
};

class Attempt {
public:
    // With the job's entries from a view.
    void observe(std::span<const JobView> entries, const Clock& clock);

    // When the job's age counts from. Slurm's own date leaves out holds and dependencies, but not
    // the time spent at a limit or in a partition that is down.
    [[nodiscard]] Timestamp eligible_since(Timestamp now) const {
        return std::min(eligible_ + obstructed_, now);
    }

    // Pools know nothing of features, topology or free CPUs that are scattered over nodes. A job
    // that Slurm has refused counts as blocked, so that others get its resources, until some job
    // has ended and a pause is over. The pause doubles with each refusal.
    [[nodiscard]] bool is_misfit(const Clock& clock) const;

    // The latest decision starts the job. Returns whether Slurm has yet to try it.
    bool choose(const Clock& clock);

private:
    Timestamp eligible_; // Slurm's date
    Seconds obstructed_{};
    Timestamp seen_;
    bool was_obstructed_ = false;

    std::uint64_t chosen_in_ = 0; // the last such decision, from 1
    Timestamp chosen_since_;
    Timestamp refused_;
    Seconds pause_{};
};

} // namespace fathom::live

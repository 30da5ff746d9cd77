// What the planner remembers of pending jobs from one pass to the next: how long each was not
// eligible, and which ones Slurm refused after they were chosen.
#pragma once

#include "select/live/view.hpp"

#include <unordered_map>

namespace fathom::live {

class Attempts {
public:
    // Begins a pass.
    void observe(const View& view);

    // When the job's age counts from. Slurm's own date leaves out holds and dependencies, but not
    // the time spent at a limit or in a partition that is down.
    [[nodiscard]] Timestamp eligible_since(const JobView& job) const;

    // Pools know nothing of features, topology or free CPUs that are scattered over nodes. A job
    // that Slurm has refused counts as blocked, so that others get its resources, until some job
    // has ended and a pause is over. The pause doubles with each refusal.
    [[nodiscard]] bool is_misfit(std::uint32_t job_id) const;

    // Ends a pass. Returns whether Slurm's scheduler has yet to try any of the jobs.
    bool choose(std::span<const JobView* const> jobs);

private:
    struct Obstructed {
        Timestamp eligible; // Slurm's date, which the time below is added to
        Seconds time{};
        Timestamp seen;
    };

    struct Refusal {
        bool current = false;
        Timestamp when;
        Seconds pause{};
        Timestamp seen;
    };

    void note_obstacle(const JobView& job, bool is_first_pass);
    void note_refusal(const JobView& job);

    Timestamp now_;
    Timestamp last_end_;
    Timestamp last_release_;
    bool was_releasing_ = false;
    std::unordered_map<std::uint32_t, Obstructed> obstructed_;
    std::unordered_map<std::uint32_t, Refusal> refusals_;
    std::unordered_map<std::uint32_t, Timestamp> chosen_; // and since when
};

} // namespace fathom::live

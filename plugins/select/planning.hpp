// The planner's thread: copies the queue, decides with no lock held, and lifts priorities.
#pragma once

#include "plugins/select/shared.hpp"
#include "plugins/select/worker.hpp"
#include "select/live/learning.hpp"
#include "select/live/planner.hpp"

namespace fathom::planner {

class Planning {
public:
    explicit Planning(Shared& shared) : shared_(shared) {}

    void step();
    void finish();

private:
    struct Costs {
        std::chrono::microseconds locked{};
        std::chrono::microseconds deciding{};
    };

    void configure(std::shared_ptr<const Setup> setup);
    void undo_earlier_lifts();
    live::Plan pass();
    void observe(Costs& costs, forecast::Scene* scene = nullptr);
    void set_scene(std::shared_ptr<forecast::Scene> scene);
    void carry_out(const live::Outcome& outcome, Costs& costs);
    Status enter_in_ledger(std::span<const live::Lift> lifts);
    void save_learning();

    Shared& shared_;
    std::shared_ptr<const Setup> setup_;
    std::string problem_;
    std::optional<live::Learning> learning_;
    std::optional<live::Planner> planner_;
    live::View view_;
    forecast::EndedJobs ended_;
    live::Ledger ledger_;
    bool are_lifts_sticky_ = false;

    Timestamp passed_;
    Timestamp saved_;
    bool has_learned_ = false;
    Complaint passing_;
    Complaint saving_;
};

} // namespace fathom::planner

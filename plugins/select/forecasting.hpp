// The thread that forecasts starts. It works on a copy that the planner hands it, and takes none of
// Slurm's locks.
#pragma once

#include "plugins/select/shared.hpp"

namespace fathom::planner {

class Forecasting {
public:
    explicit Forecasting(Shared& shared) : shared_(shared) {}

    void step();
    void finish();

private:
    [[nodiscard]] bool is_due() const;
    select::LearningPolicy* policy();

    Shared& shared_;
    std::shared_ptr<const Setup> setup_;
    std::unique_ptr<select::Policy> policy_;
    Timestamp forecast_;
    Seconds calm_{};
};

} // namespace fathom::planner

// The thread that puts the planner's last pass, the forecasts and the jobs' names together, and
// spools that as the plan.
#pragma once

#include "plugins/select/shared.hpp"
#include "plugins/select/worker.hpp"

namespace fathom::planner {

class Publishing {
public:
    explicit Publishing(Shared& shared) : shared_(shared) {}

    void step();
    void finish();

private:
    void publish(live::Plan plan);

    Shared& shared_;
    std::shared_ptr<const live::Plan> plan_;
    std::shared_ptr<const forecast::Outlook> outlook_;
    std::uint64_t captions_ = 0;
    Timestamp published_;
    Complaint complaint_;
};

} // namespace fathom::planner

// One pass of the live planner: from a view of the cluster, through a policy, to priorities.
#pragma once

#include "select/live/lifts.hpp"
#include "select/live/plan_file.hpp"
#include "select/live/queue_model.hpp"
#include "select/live/waits.hpp"

namespace fathom::live {

struct Outcome {
    std::vector<Lift> lifts;
    std::unique_ptr<NodeTable> nodes; // for placement, if there are devices
    bool wants_scheduling = false;    // some chosen job has not been tried yet
    Plan plan;                        // its counts, resources and jobs
};

class Planner {
public:
    Planner(select::Policy& policy, Mode mode, Waits& waits)
        : policy_(policy), acts_(mode == Mode::on), waits_(waits) {}

    Outcome pass(const View& view);

private:
    void learn(const View& view, const Pools& pools);
    void update_overdue(std::span<const Verdict> verdicts, NodeTable& nodes);
    Plan explain(const View& view, const Pools& pools, std::span<const Verdict> verdicts);

    select::Policy& policy_;
    bool acts_;
    Waits& waits_;
    Attempts attempts_;
    std::vector<std::uint32_t> overdue_;
    QueueModel model_;
    select::Decision decision_;
};

} // namespace fathom::live

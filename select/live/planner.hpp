// The planner: from views of Slurm, through a policy, to priorities.
#pragma once

#include "select/live/lifts.hpp"
#include "select/live/plan_file.hpp"
#include "select/live/queue_model.hpp"
#include "select/live/waits.hpp"

namespace fathom::live {

struct Outcome {
    std::vector<Lift> lifts;       // one job may have one in each of its partitions
    bool wants_scheduling = false; // some chosen job has not been tried yet
};

class Planner {
public:
    Planner(select::Policy& policy, Mode mode) : policy_(policy), acts_(mode == Mode::on) {}

    // Takes in what has changed, and lets the policy learn. A planner's first view must be whole,
    // and so must the next after anything has thrown.
    void observe(const View& view);

    // For the view that was observed last, which must still be as it was but for its changes.
    // Without `orders_all`, only as many jobs are put in order as get a lift.
    const Outcome& decide(const View& view, bool orders_all);

    // The counts, resources and jobs of the last decision, which must have ordered all.
    Plan explain(const View& view, Waits& waits);

    // All jobs as of the last decision, for a forecast. The pending ones are in the order that is
    // in force, with the row that is planned first.
    void copy_jobs(JobTable& pending, JobTable& running) const;

    // For placement. It is of use only if it has devices, and can be copied.
    [[nodiscard]] const NodeTable& nodes() const { return jobs_.nodes(); }

    // Whether the job is pending or running, with a priority that is Fathom's to change.
    [[nodiscard]] bool may_lift(std::uint32_t job_id) const;

    // Whether the last decision starts the job.
    [[nodiscard]] bool has_chosen(std::uint32_t job_id) const;

private:
    void update_overdue();

    // Calls visit(candidate, its position in the queue) for the eligible jobs, in the policy's
    // order.
    template <typename Visit>
    void for_each_ranked(Visit visit) const {
        for (std::uint32_t position = 0; position < decision_.order.size(); ++position) {
            const select::QueueIndex index = decision_.order[position];
            if (arrangement_.verdicts()[model_.owners[index]].position == position) {
                visit(model_.owners[index], index);
            }
        }
    }

    select::Policy& policy_;
    bool acts_;
    KnownJobs jobs_;
    select::Job ended_;
    QueueModel model_;
    select::Decision decision_;
    Arrangement arrangement_;
    std::vector<std::uint32_t> chosen_;
    Outcome outcome_;
    Overtaking overtaking_;
};

} // namespace fathom::live

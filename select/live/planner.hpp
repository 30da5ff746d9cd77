// One pass of the live planner: from a view of the cluster, through a policy, to priorities.
#pragma once

#include "select/live/attempts.hpp"
#include "select/live/lifts.hpp"
#include "select/live/node_table.hpp"
#include "select/live/plan_file.hpp"
#include "select/live/pools.hpp"
#include "select/live/waits.hpp"

namespace fathom::live {

// The policy sees at most this many tasks of one array in a pass.
inline constexpr std::uint32_t planned_tasks = 256;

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
    void find_running(const View& view, Pools& pools);
    void find_candidates(const View& view, const Pools& pools);
    const JobView& best_partition(std::span<const JobView> choices, const View& view,
                                  const Pools& pools);
    void find_pending(const View& view, const Pools& pools);
    void block_misfits(const View& view, NodeTable& nodes);
    void update_overdue(std::span<const Verdict> verdicts, NodeTable& nodes);
    [[nodiscard]] std::string_view
    reason_for(const select::Job& job, std::optional<select::ResourceId> last_to_come_free) const;
    Plan explain(const View& view, const Pools& pools, const select::Snapshot& snapshot,
                 std::span<const Verdict> verdicts);

    select::Policy& policy_;
    bool acts_;
    Waits& waits_;
    Attempts attempts_;
    std::vector<std::uint32_t> overdue_;

    // Each pass fills these anew. Keeping them saves their allocations.
    std::vector<select::Resource> resources_;
    select::Amounts free_;
    std::vector<select::Job> running_jobs_;
    std::vector<select::RunningJob> running_;
    std::vector<Candidate> candidates_;
    std::vector<Band> bands_;
    std::vector<Waits::Sighting> sightings_;
    std::vector<select::Job> pending_jobs_;
    std::vector<const select::Job*> pending_;
    std::vector<std::uint32_t> owners_; // the candidate of each pending job
    select::Decision decision_;
};

} // namespace fathom::live

// Builds views of a small cluster, and runs the live planner over them with a scripted policy.
#pragma once

#include "select/backfiller.hpp"
#include "select/live/planner.hpp"

#include <algorithm>
#include <numeric>

namespace fathom::test {

// By tier and then by limit. Only a job that is an hour old gets a reservation.
class ShortestFirst final : public select::Policy {
public:
    void decide(const select::Snapshot& snapshot, select::Decision& decision) override {
        decision.order.resize(snapshot.pending.size());
        std::iota(decision.order.begin(), decision.order.end(), 0);
        const auto is_old = [&](select::QueueIndex index) {
            return snapshot.now - snapshot.pending[index]->eligible >= std::chrono::hours(1);
        };
        std::ranges::sort(decision.order, {}, [&](select::QueueIndex index) {
            const select::Job& job = *snapshot.pending[index];
            return std::tuple(-job.tier, !is_old(index), job.limit, index);
        });
        backfiller_.begin(snapshot, decision);
        for (const select::QueueIndex index : decision.order) {
            if (!backfiller_.try_start(index) && !(is_old(index) && backfiller_.reserve(index))) {
                backfiller_.pass_over(index, index + 1);
            }
        }
    }

    [[nodiscard]] RealSeconds max_wait() const override { return std::chrono::hours(1); }

    void learn(const select::Job& job, Timestamp start, Timestamp end) override {
        learned.emplace_back(job.id, end - start);
    }

    std::vector<std::pair<select::JobId, Seconds>> learned;

private:
    select::Backfiller backfiller_;
};

// Four nodes of four CPUs. Partition 0 has them all, 1 the first two and 2 the last two. Each view
// is whole, unless a test says otherwise.
struct Cluster {
    using Ids = std::vector<std::uint32_t>;

    explicit Cluster(Mode mode = Mode::on) : planner(policy, mode) {
        view.now = Timestamp(std::chrono::days(20'000));
        view.machine.nodes.resize(4);
        view.machine.partitions = {{"all", {0, 1, 2, 3}}, {"left", {0, 1}}, {"right", {2, 3}}};
        for (live::NodeIndex node = 0; node < 4; ++node) {
            view.machine.capacities.push_back({live::node_kind, node, 1});
            view.machine.capacities.push_back({live::cpu_kind, node, 4});
        }
    }

    live::JobView& submit(std::uint32_t id, live::Amount cpus, int minutes) {
        const std::size_t first = view.pending.uses.size();
        view.pending.uses.push_back({live::node_kind, live::no_node, 1});
        view.pending.uses.push_back({live::cpu_kind, live::no_node, cpus});
        return view.pending.add({.id = id,
                                 .limit = std::chrono::minutes(minutes),
                                 .submit = view.now,
                                 .eligible = view.now,
                                 .priority = 1000,
                                 .pieces = static_cast<std::uint32_t>(cpus),
                                 .packs = true},
                                first);
    }

    live::JobView& run(std::uint32_t id, const std::vector<live::NodeIndex>& nodes,
                       live::Amount cpus_each = 4) {
        const std::size_t first = view.running.uses.size();
        for (const live::NodeIndex node : nodes) {
            view.running.uses.push_back({live::node_kind, node, 1});
            view.running.uses.push_back({live::cpu_kind, node, cpus_each});
        }
        return view.running.add({.id = id, .limit = std::chrono::hours(10), .start = view.now},
                                first);
    }

    // The jobs as Slurm would sort them after a pass.
    Ids queue() {
        planner.observe(view);
        outcome = planner.decide(view, true);
        plan = planner.explain(view, waits);
        std::vector<std::pair<std::int64_t, std::uint32_t>> ranked;
        for (const live::JobView& job : view.pending.jobs) {
            const auto lift = std::ranges::find(outcome.lifts, job.id, &live::Lift::job_id);
            const std::int64_t priority =
                lift != outcome.lifts.end() ? lift->priority : job.priority;
            ranked.emplace_back(-priority, job.id);
        }
        std::ranges::sort(ranked);
        Ids ids;
        for (const auto& [priority, id] : ranked) {
            ids.push_back(id);
        }
        return ids;
    }

    [[nodiscard]] const live::PlannedJob& planned(std::uint32_t id) const {
        const auto job = std::ranges::find(plan.jobs, id, &live::PlannedJob::id);
        return plan.jobs.at(job - plan.jobs.begin());
    }

    live::View view;
    ShortestFirst policy;
    live::Waits waits;
    live::Planner planner;
    live::Outcome outcome;
    live::Plan plan;
};

} // namespace fathom::test

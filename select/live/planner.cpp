// One pass of the live planner: from a view of the cluster, through a policy, to priorities.
#include "select/live/planner.hpp"

#include "select/outlook.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

Intent intent_of(const Verdict& verdict) {
    if (verdict.started > 0) {
        return Intent::start;
    }
    return verdict.reserved ? Intent::reserve : Intent::wait;
}

// What the job lacks at this moment, if anything; else what the jobs before it will take.
std::string_view reason_for(const select::Job& job, const select::Prospect& prospect,
                            const QueueModel& model) {
    std::optional<select::ResourceId> scarce;
    for (const select::Need& need : job.demand) {
        if (need.amount > model.free[need.resource] &&
            (!scarce || need.resource == prospect.scarce)) {
            scarce = need.resource;
        }
    }
    scarce = scarce ? scarce : prospect.scarce;
    return scarce ? std::string_view(model.resources[*scarce].name) : "Priority";
}

} // namespace

void Planner::learn(const View& view, const Pools& pools) {
    select::Job job;
    for (const JobView& ended : view.ended.jobs) {
        describe(job, ended, std::min(ended.eligible, ended.start));
        pools.add_request(ended, view.ended.uses_of(ended), job.demand);
        policy_.learn(job, ended.start, ended.end);
    }
}

// A job that has earned a reservation may strand devices, until it starts or loses its place.
void Planner::update_overdue(std::span<const Verdict> verdicts, NodeTable& nodes) {
    std::vector<std::uint32_t> overdue;
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
        const JobView& job = *model_.candidates[index].job;
        if (verdicts[index].reserved ||
            (verdicts[index].started > 0 && std::ranges::count(overdue_, job.id) > 0)) {
            overdue.push_back(job.id);
            nodes.let_strand(job.id);
        }
    }
    overdue_ = std::move(overdue);
}

Plan Planner::explain(const View& view, const Pools& pools, std::span<const Verdict> verdicts) {
    Plan plan{.running = std::ssize(model_.running)};
    std::vector<Waits::Sighting> sightings;
    sightings.reserve(view.pending.jobs.size());
    for (const JobView* job : model_.obstructed) {
        sightings.push_back({.job = job, .reason = job->obstacle});
        plan.pending += job->tasks;
    }

    const select::Snapshot snapshot = model_.snapshot(view.now);
    const auto prospects = select::outlook(policy_, snapshot, decision_);
    select::Amounts wanted(model_.resources.size());
    plan.jobs.reserve(verdicts.size());
    for (std::uint32_t position = 0; position < decision_.order.size(); ++position) {
        const select::QueueIndex index = decision_.order[position];
        const Verdict& verdict = verdicts[model_.owners[index]];
        if (verdict.position != position) {
            continue;
        }
        const Candidate& candidate = model_.candidates[model_.owners[index]];
        const JobView& job = *candidate.job;
        const select::Prospect& prospect = prospects[index];
        const std::string_view reason = reason_for(model_.pending_jobs[index], prospect, model_);
        plan.jobs.push_back({job.id, job.user, static_cast<std::uint32_t>(plan.jobs.size() + 1),
                             intent_of(verdict), prospect.start, prospect.runtime,
                             std::string(reason)});
        sightings.push_back({&job, reason, prospect.runtime, verdict.started > 0});
        for (const JobView* component : candidate.components) {
            sightings.push_back({component, reason, prospect.runtime, verdict.started > 0});
        }
        plan.eligible += job.tasks;
        for (const select::Need& need : model_.pending_jobs[index].demand) {
            wanted[need.resource] += need.amount * job.tasks;
        }
    }
    plan.pending += plan.eligible;
    waits_.observe(view, sightings);

    const std::vector<double> weights = select::resource_weights(snapshot);
    for (select::ResourceId id = 0; id < pools.resources().size(); ++id) {
        const select::Resource& pool = model_.resources[id];
        plan.resources.push_back({pool.name, std::string(pools.place_of(id)), pool.capacity,
                                  model_.free[id], wanted[id], weights[id]});
    }
    return plan;
}

Outcome Planner::pass(const View& view) {
    Pools pools(view);
    auto nodes = std::make_unique<NodeTable>(view);
    for (const std::uint32_t id : overdue_) {
        nodes->let_strand(id);
    }
    attempts_.observe(view);
    learn(view, pools);
    model_.build(view, pools, *nodes, attempts_);

    decision_.clear();
    policy_.decide(model_.snapshot(view.now), decision_);
    const std::vector<Verdict> verdicts = verdicts_of(decision_, model_.owners, model_.candidates);
    update_overdue(verdicts, *nodes);

    Outcome outcome{.plan = explain(view, pools, verdicts)};
    if (acts_) {
        std::vector<const JobView*> chosen;
        for (std::size_t index = 0; index < verdicts.size(); ++index) {
            if (verdicts[index].started > 0 && !model_.candidates[index].pinned) {
                chosen.push_back(model_.candidates[index].job);
            }
        }
        outcome.wants_scheduling = attempts_.choose(chosen);
        outcome.lifts = lifts_for(model_.candidates, verdicts, model_.bands);
        outcome.nodes = nodes->has_devices() ? std::move(nodes) : nullptr;
    }
    return outcome;
}

} // namespace fathom::live

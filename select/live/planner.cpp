// The planner: from views of Slurm, through a policy, to priorities.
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

void Planner::observe(const View& view) {
    jobs_.observe(view);
    for (const JobView& ended : view.ended.jobs) {
        jobs_.describe(ended_, ended, view.ended.uses_of(ended));
        policy_.learn(ended_, ended.start, ended.end);
    }
}

bool Planner::may_lift(std::uint32_t job_id) const {
    const KnownJob* job = jobs_.find(job_id);
    return job != nullptr && !job->entries.front().view.pinned;
}

bool Planner::has_chosen(std::uint32_t job_id) const {
    return std::ranges::binary_search(chosen_, job_id);
}

// A job that has earned a reservation may strand devices, until it starts or loses its place.
void Planner::update_overdue() {
    std::vector<std::uint32_t> overdue;
    overdue.reserve(decision_.reservations.size());
    for (const select::Reservation& reservation : decision_.reservations) {
        overdue.push_back(model_.pending[reservation.job]->id);
    }
    for (const select::QueueIndex start : decision_.starts) {
        if (jobs_.nodes().is_overdue(model_.pending[start]->id)) {
            overdue.push_back(model_.pending[start]->id);
        }
    }
    jobs_.nodes().let_strand(overdue);
}

const Outcome& Planner::decide(const View& view, bool orders_all) {
    model_.build(jobs_, view, policy_.max_wait());
    select::Snapshot snapshot = model_.snapshot(view.now);
    snapshot.share_weight = view.share_weight;
    snapshot.order_depth = orders_all ? SIZE_MAX : ordered_depth;
    decision_.clear();
    policy_.decide(snapshot, decision_);
    jobs_.count_decision();
    arrangement_.judge(model_, decision_);
    if (jobs_.nodes().has_devices()) {
        update_overdue();
    }

    chosen_.clear();
    for (const select::QueueIndex start : decision_.starts) {
        chosen_.push_back(model_.pending[start]->id);
    }
    std::ranges::sort(chosen_);

    outcome_.lifts.clear();
    outcome_.wants_scheduling = false;
    if (acts_) {
        for (const select::QueueIndex start : decision_.starts) {
            if (const Candidate& chosen = model_.candidates[model_.owners[start]]; !chosen.pinned) {
                outcome_.wants_scheduling |= chosen.entry->owner->attempt.choose(jobs_.clock());
            }
        }
        arrangement_.find_lifts(model_, outcome_.lifts);
    }
    return outcome_;
}

Plan Planner::explain(const View& view, Waits& waits) {
    const Pools& pools = jobs_.pools();
    Plan plan{.running = std::ssize(model_.running)};
    std::vector<Waits::Sighting> sightings;
    sightings.reserve(model_.obstructed.size() + model_.candidates.size());
    for (const Entry* entry : model_.obstructed) {
        sightings.push_back({.job = &entry->view, .reason = entry->view.obstacle});
        plan.pending += entry->view.tasks;
    }

    const select::Snapshot snapshot = model_.snapshot(view.now);
    const auto prospects = select::outlook(policy_, snapshot, decision_);
    select::Amounts wanted(model_.resources.size());
    plan.jobs.reserve(model_.candidates.size());
    for (std::uint32_t position = 0; position < decision_.order.size(); ++position) {
        const select::QueueIndex index = decision_.order[position];
        const Verdict& verdict = arrangement_.verdicts()[model_.owners[index]];
        if (verdict.position != position) {
            continue;
        }
        const JobView& job = model_.candidates[model_.owners[index]].entry->view;
        const select::Prospect& prospect = prospects[index];
        const std::string_view reason = reason_for(*model_.pending[index], prospect, model_);
        plan.jobs.push_back({job.id, job.user, static_cast<std::uint32_t>(plan.jobs.size() + 1),
                             intent_of(verdict), prospect.start, prospect.runtime,
                             std::string(reason)});
        sightings.push_back({&job, reason, prospect.runtime, verdict.started > 0});
        for (const Entry* component : model_.components_of(job)) {
            sightings.push_back({&component->view, reason, prospect.runtime, verdict.started > 0});
        }
        plan.eligible += job.tasks;
        const select::Demand& demand = model_.pending[index]->demand;
        for (const select::Need& need : demand) {
            // A job may ask the same of several pools that stand for one.
            if (&need == &*std::ranges::find(demand, pools.plain(need.resource),
                                             [&](const select::Need& other) {
                                                 return pools.plain(other.resource);
                                             })) {
                wanted[pools.plain(need.resource)] += need.amount * job.tasks;
            }
        }
    }
    plan.pending += plan.eligible;
    std::vector<std::uint32_t> domains;
    for (std::uint32_t partition = 0; partition < view.machine.partitions.size(); ++partition) {
        domains.push_back(pools.domain_of(partition));
    }
    overtaking_.observe(view, std::move(domains));
    waits.observe(view, sightings, overtaking_);
    overtaking_.note_lifts(outcome_.lifts);
    plan.lifted = overtaking_.lifted();
    plan.lifted_starts = overtaking_.lifted_starts();

    const std::vector<double> weights = select::resource_weights(snapshot);
    double shown = 0;
    for (select::ResourceId id = 0; id < pools.resources().size(); ++id) {
        if (const select::Resource& pool = model_.resources[id]; pools.plain(id) == id) {
            plan.resources.push_back({pool.name, std::string(pools.place_of(id)), pool.capacity,
                                      model_.free[id], wanted[id], weights[id]});
            shown += weights[id];
        }
    }
    for (PlannedResource& resource : plan.resources) {
        resource.weight = shown > 0 ? resource.weight / shown : 0;
    }
    return plan;
}

} // namespace fathom::live

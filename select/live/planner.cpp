// One pass of the live planner: from a view of the cluster, through a policy, to priorities.
#include "select/live/planner.hpp"

#include "select/outlook.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

// A staged burst buffer is taken already, so its job should be among the first to use it.
constexpr float staged_handicap = -5;

// Sets all but the demand, which it empties.
void describe(select::Job& job, const JobView& view, Timestamp eligible) {
    job.id = view.id;
    job.eligible = eligible;
    job.limit = view.limit;
    job.user = view.user;
    job.kind = view.name_hash;
    job.tier = 0;
    job.handicap = view.holds_buffer ? staged_handicap : 0;
    job.demand.clear();
}

// Takes one job's entries, one for each of its partitions, off the front.
std::span<const JobView> take_job(std::span<const JobView>& jobs) {
    const auto other =
        std::ranges::find_if(jobs, [&](const JobView& job) { return job.id != jobs.front().id; });
    const std::span<const JobView> taken(jobs.begin(), other);
    jobs = {other, jobs.end()};
    return taken;
}

Intent intent_of(const Verdict& verdict) {
    if (verdict.started > 0) {
        return Intent::start;
    }
    return verdict.reserved ? Intent::reserve : Intent::wait;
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

void Planner::find_running(const View& view, Pools& pools) {
    std::vector<const JobView*> jobs;
    jobs.reserve(view.running.jobs.size());
    for (const JobView& job : view.running.jobs) {
        jobs.push_back(&job);
    }
    std::ranges::sort(jobs, {}, [](const JobView* job) { return job->start + job->limit; });

    free_ = select::capacities(resources_);
    running_jobs_.resize(jobs.size());
    running_.resize(jobs.size());
    for (std::size_t index = jobs.size(); index-- > 0;) {
        select::Job& job = running_jobs_[index];
        describe(job, *jobs[index], std::min(jobs[index]->eligible, jobs[index]->start));
        pools.add_allocation(view.running.uses_of(*jobs[index]), job.demand);
        select::take(job.demand, free_);
        running_[index] = {&job, jobs[index]->start};
    }
    // Oversubscribed partitions hand out more than there is.
    for (Amount& amount : free_) {
        amount = std::max<Amount>(amount, 0);
    }
}

const JobView& Planner::best_partition(std::span<const JobView> choices, const View& view,
                                       const Pools& pools) {
    if (choices.size() > 1) {
        for (const JobView& choice : choices) {
            select::Demand demand;
            pools.add_request(choice, view.pending.uses_of(choice), demand);
            if (select::fits(demand, free_)) {
                return choice;
            }
        }
    }
    return choices.front();
}

void Planner::find_candidates(const View& view, const Pools& pools) {
    candidates_.clear();
    sightings_.clear();
    std::unordered_map<std::uint32_t, std::size_t> leaders;
    for (std::span<const JobView> rest = view.pending.jobs; !rest.empty();) {
        const JobView& job = best_partition(take_job(rest), view, pools);
        const bool pinned = job.pinned || !view.partitions[job.partition].managed;
        if (!job.obstacle.empty()) {
            sightings_.push_back({.job = &job, .reason = job.obstacle});
        } else if (job.het_id == 0 || job.het_id == job.id) {
            if (job.het_id != 0) {
                leaders[job.het_id] = candidates_.size();
            }
            candidates_.push_back({.job = &job,
                                   .domain = pools.domain_of(job.partition),
                                   .pinned = pinned,
                                   .misfit = attempts_.is_misfit(job.id),
                                   .eligible = attempts_.eligible_since(job)});
        } else if (const auto leader = leaders.find(job.het_id); leader != leaders.end()) {
            candidates_[leader->second].components.push_back(&job);
            candidates_[leader->second].pinned |= pinned;
        }
    }
    bands_ = settle_precedence(candidates_, view, pools.domain_count());
}

void Planner::find_pending(const View& view, const Pools& pools) {
    owners_.clear();
    for (std::uint32_t index = 0; index < candidates_.size(); ++index) {
        owners_.insert(owners_.end(), std::min(candidates_[index].job->tasks, planned_tasks),
                       index);
    }
    pending_jobs_.resize(owners_.size());
    pending_.clear();
    for (std::size_t index = 0; index < owners_.size(); ++index) {
        select::Job& job = pending_jobs_[index];
        pending_.push_back(&job);
        if (index > 0 && owners_[index - 1] == owners_[index]) {
            job = pending_jobs_[index - 1];
            job.id += select::JobId{1} << 32U;
            continue;
        }
        const Candidate& candidate = candidates_[owners_[index]];
        describe(job, *candidate.job, candidate.eligible);
        job.tier = candidate.tier;
        pools.add_request(*candidate.job, view.pending.uses_of(*candidate.job), job.demand);
        for (const JobView* component : candidate.components) {
            pools.add_request(*component, view.pending.uses_of(*component), job.demand);
        }
    }
}

// Misfits get one more need, for something that comes free when the next running job ends.
void Planner::block_misfits(const View& view, NodeTable& nodes) {
    const auto placement = static_cast<select::ResourceId>(resources_.size());
    Amount count = 0;
    for (std::size_t index = 0; index < owners_.size(); ++index) {
        Candidate& candidate = candidates_[owners_[index]];
        if (!candidate.misfit && select::fits(pending_jobs_[index].demand, free_)) {
            const JobView& job = *candidate.job;
            candidate.misfit = !nodes.has_room_for(nodes.shape_of(job, view.pending.uses_of(job)));
        }
        if (candidate.misfit) {
            pending_jobs_[index].demand.push_back({placement, 1});
            ++count;
        }
    }
    if (count == 0) {
        return;
    }
    // So large that no job's share of it counts.
    resources_.push_back({"placement", Amount{1} << 40U});
    free_.push_back(0);
    if (!running_jobs_.empty()) {
        running_jobs_.front().demand.push_back({placement, count});
    }
}

// What the job lacks at this moment, if anything; else what the jobs before it will take.
std::string_view Planner::reason_for(const select::Job& job,
                                     std::optional<select::ResourceId> last_to_come_free) const {
    std::optional<select::ResourceId> scarce;
    for (const select::Need& need : job.demand) {
        if (need.amount > free_[need.resource] && (!scarce || need.resource == last_to_come_free)) {
            scarce = need.resource;
        }
    }
    scarce = scarce ? scarce : last_to_come_free;
    return scarce ? std::string_view(resources_[*scarce].name) : "Priority";
}

Plan Planner::explain(const View& view, const Pools& pools, const select::Snapshot& snapshot,
                      std::span<const Verdict> verdicts) {
    Plan plan{.running = static_cast<std::int64_t>(running_.size())};
    for (const Waits::Sighting& obstructed : sightings_) {
        plan.pending += obstructed.job->tasks;
    }
    const auto prospects = select::outlook(policy_, snapshot, decision_);
    select::Amounts wanted(resources_.size());
    std::vector<bool> listed(candidates_.size());
    plan.jobs.reserve(candidates_.size());
    for (const select::QueueIndex index : decision_.order) {
        const std::uint32_t owner = owners_[index];
        if (listed[owner]) {
            continue;
        }
        listed[owner] = true;
        const JobView& job = *candidates_[owner].job;
        const select::Prospect& prospect = prospects[index];
        const std::string_view reason = reason_for(pending_jobs_[index], prospect.scarce);
        plan.jobs.push_back({job.id, job.user, static_cast<std::uint32_t>(plan.jobs.size() + 1),
                             intent_of(verdicts[owner]), prospect.start, prospect.runtime,
                             std::string(reason)});
        sightings_.push_back({&job, reason, prospect.runtime, verdicts[owner].started > 0});
        for (const JobView* component : candidates_[owner].components) {
            sightings_.emplace_back(sightings_.back()).job = component;
        }
        plan.eligible += job.tasks;
        for (const select::Need& need : pending_jobs_[index].demand) {
            wanted[need.resource] += need.amount * job.tasks;
        }
    }
    plan.pending += plan.eligible;
    waits_.observe(view, sightings_);

    const std::vector<double> weights = select::resource_weights(snapshot);
    for (select::ResourceId id = 0; id < pools.resources().size(); ++id) {
        plan.resources.push_back({resources_[id].name, std::string(pools.place_of(id)),
                                  resources_[id].capacity, free_[id], wanted[id], weights[id]});
    }
    return plan;
}

// A job that has earned a reservation may strand devices, until it starts or loses its place.
void Planner::update_overdue(std::span<const Verdict> verdicts, NodeTable& nodes) {
    std::vector<std::uint32_t> overdue;
    for (std::size_t index = 0; index < candidates_.size(); ++index) {
        const std::uint32_t id = candidates_[index].job->id;
        if (verdicts[index].reserved ||
            (verdicts[index].started > 0 && std::ranges::count(overdue_, id) > 0)) {
            overdue.push_back(id);
            nodes.let_strand(id);
        }
    }
    overdue_ = std::move(overdue);
}

Outcome Planner::pass(const View& view) {
    Pools pools(view);
    resources_ = pools.resources();
    attempts_.observe(view);
    learn(view, pools);
    find_running(view, pools);
    find_candidates(view, pools);
    find_pending(view, pools);
    auto nodes = std::make_unique<NodeTable>(view);
    for (const std::uint32_t id : overdue_) {
        nodes->let_strand(id);
    }
    block_misfits(view, *nodes);

    const select::Snapshot snapshot{.now = view.now,
                                    .resources = resources_,
                                    .free = free_,
                                    .pending = pending_,
                                    .running = running_};
    decision_.clear();
    policy_.decide(snapshot, decision_);
    const std::vector<Verdict> verdicts = verdicts_of(decision_, owners_, candidates_);

    Outcome outcome{.plan = explain(view, pools, snapshot, verdicts)};
    update_overdue(verdicts, *nodes);
    if (acts_) {
        std::vector<const JobView*> chosen;
        for (std::size_t index = 0; index < candidates_.size(); ++index) {
            if (verdicts[index].started > 0 && !candidates_[index].pinned) {
                chosen.push_back(candidates_[index].job);
            }
        }
        outcome.wants_scheduling = attempts_.choose(chosen);
        outcome.lifts = lifts_for(candidates_, verdicts, bands_);
        outcome.nodes = nodes->has_devices() ? std::move(nodes) : nullptr;
    }
    return outcome;
}

} // namespace fathom::live

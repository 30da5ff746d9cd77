// A view of the cluster, in the terms that a policy plans with.
#include "select/live/queue_model.hpp"

#include <algorithm>

namespace fathom::live {
namespace {

// The policy sees at most this many tasks of one array in a pass.
constexpr std::uint32_t planned_tasks = 256;

// A staged burst buffer is taken already, so its job should be among the first to use it.
constexpr float staged_handicap = -5;

void find_running(QueueModel& model, const View& view, Pools& pools) {
    std::vector<const JobView*> jobs;
    jobs.reserve(view.running.jobs.size());
    for (const JobView& job : view.running.jobs) {
        jobs.push_back(&job);
    }
    std::ranges::sort(jobs, {}, [](const JobView* job) { return job->start + job->limit; });

    model.running_jobs.resize(jobs.size());
    model.running.resize(jobs.size());
    for (std::size_t index = jobs.size(); index-- > 0;) {
        select::Job& job = model.running_jobs[index];
        describe(job, *jobs[index], std::min(jobs[index]->eligible, jobs[index]->start));
        pools.add_allocation(view.running.uses_of(*jobs[index]), job.demand);
        select::take(job.demand, model.free);
        model.running[index] = {&job, jobs[index]->start};
    }
    // Oversubscribed partitions hand out more than there is.
    for (Amount& amount : model.free) {
        amount = std::max<Amount>(amount, 0);
    }
}

// Takes one job's entries off the front, and picks the first partition that has room for it.
const JobView& take_job(std::span<const JobView>& jobs, const QueueModel& model, const View& view,
                        const Pools& pools) {
    const auto other =
        std::ranges::find_if(jobs, [&](const JobView& job) { return job.id != jobs.front().id; });
    const std::span<const JobView> choices(jobs.begin(), other);
    jobs = {other, jobs.end()};
    const JobView* best = &choices.front();
    for (const JobView& choice : choices.first(choices.size() > 1 ? choices.size() : 0)) {
        select::Demand demand;
        pools.add_request(choice, view.pending.uses_of(choice), demand);
        if (choice.obstacle.empty() && select::fits(demand, model.free)) {
            return choice;
        }
        best = best->obstacle.empty() ? best : &choice;
    }
    return *best;
}

void find_candidates(QueueModel& model, const View& view, const Pools& pools,
                     const Attempts& attempts) {
    model.candidates.clear();
    model.obstructed.clear();
    std::unordered_map<std::uint32_t, std::size_t> leaders;
    std::unordered_set<std::uint32_t> incomplete; // heterogeneous jobs with an obstructed part
    for (std::span<const JobView> rest = view.pending.jobs; !rest.empty();) {
        const JobView& job = take_job(rest, model, view, pools);
        const bool pinned = job.pinned || !view.partitions[job.partition].managed;
        if (!job.obstacle.empty()) {
            model.obstructed.push_back(&job);
            incomplete.insert(job.het_id);
        } else if (job.het_id == 0 || job.het_id == job.id) {
            leaders[job.het_id] = model.candidates.size();
            model.candidates.push_back({.job = &job,
                                        .domain = pools.domain_of(job.partition),
                                        .pinned = pinned,
                                        .misfit = attempts.is_misfit(job.id),
                                        .eligible = attempts.eligible_since(job)});
        } else if (const auto leader = leaders.find(job.het_id); leader != leaders.end()) {
            model.candidates[leader->second].components.push_back(&job);
            model.candidates[leader->second].pinned |= pinned;
        }
    }
    std::erase_if(model.candidates, [&](const Candidate& candidate) {
        return candidate.job->het_id != 0 && incomplete.contains(candidate.job->het_id);
    });
}

void find_pending(QueueModel& model, const View& view, const Pools& pools) {
    std::vector<std::uint32_t>& owners = model.owners;
    owners.clear();
    for (std::uint32_t index = 0; index < model.candidates.size(); ++index) {
        owners.insert(owners.end(), std::min(model.candidates[index].job->tasks, planned_tasks),
                      index);
    }
    model.pending_jobs.resize(owners.size());
    model.pending.clear();
    for (std::size_t index = 0; index < owners.size(); ++index) {
        select::Job& job = model.pending_jobs[index];
        model.pending.push_back(&job);
        if (index > 0 && owners[index - 1] == owners[index]) {
            job = model.pending_jobs[index - 1];
            job.id += select::JobId{1} << 32U;
            continue;
        }
        const Candidate& candidate = model.candidates[owners[index]];
        describe(job, *candidate.job, candidate.eligible);
        job.tier = candidate.tier;
        pools.add_request(*candidate.job, view.pending.uses_of(*candidate.job), job.demand);
        for (const JobView* component : candidate.components) {
            pools.add_request(*component, view.pending.uses_of(*component), job.demand);
        }
    }
}

// Misfits get one more need, for something that comes free when the next running job ends.
void block_misfits(QueueModel& model, const View& view, NodeTable& nodes) {
    const auto placement = static_cast<select::ResourceId>(model.resources.size());
    Amount count = 0;
    for (std::size_t index = 0; index < model.owners.size(); ++index) {
        Candidate& candidate = model.candidates[model.owners[index]];
        select::Demand& demand = model.pending_jobs[index].demand;
        if (!candidate.misfit && select::fits(demand, model.free)) {
            const JobView& job = *candidate.job;
            candidate.misfit = !nodes.has_room_for(nodes.shape_of(job, view.pending.uses_of(job)));
        }
        if (candidate.misfit) {
            demand.push_back({placement, 1});
            ++count;
        }
    }
    if (count == 0) {
        return;
    }
    // So large that no job's share of it counts.
    model.resources.push_back({"placement", Amount{1} << 40U});
    model.free.push_back(0);
    if (!model.running_jobs.empty()) {
        model.running_jobs.front().demand.push_back({placement, count});
    }
}

} // namespace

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

void QueueModel::build(const View& view, Pools& pools, NodeTable& nodes, const Attempts& attempts) {
    resources = pools.resources();
    free = select::capacities(resources);
    find_running(*this, view, pools);
    find_candidates(*this, view, pools, attempts);
    bands = settle_precedence(candidates, view, pools.domain_count());
    find_pending(*this, view, pools);
    block_misfits(*this, view, nodes);
}

} // namespace fathom::live

// The queue as one decision finds it.
#include "select/live/queue_model.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace fathom::live {
namespace {

// The policy sees at most this many tasks of one array in a pass.
constexpr std::uint32_t planned_tasks = 256;

// Of a job's partitions, the first that has room for it, or else the first that is open.
const Entry& entry_to_plan(const KnownJob& job, const QueueModel& model) {
    const Entry* best = &job.entries.front();
    for (const Entry& entry : job.entries) {
        if (entry.view.obstacle.empty() && select::fits(entry.job.demand, model.free)) {
            return entry;
        }
        best = best->view.obstacle.empty() ? best : &entry;
    }
    return *best;
}

// Whether the obstacle may be gone at any moment. A reservation's jobs go first anyway.
bool may_return(const JobView& job) {
    return job.priority > 0 && job.obstacle != "DependencyNeverSatisfied" &&
           job.obstacle != "Reservation";
}

// A lift of such a job holds in all its partitions.
bool shares_priority(const Entry& entry) {
    return entry.owner->entries.size() > 1 && entry.view.has_one_priority;
}

// Whether one place in the queue can stand for the job in all its partitions.
bool has_one_place(const KnownJob& job, const Machine& machine) {
    const Entry& first = job.entries.front();
    return std::ranges::all_of(job.entries, [&](const Entry& entry) {
        return !entry.view.pinned && machine.partitions[entry.view.partition].managed &&
               entry.rank == first.rank && (entry.view.prey == 0) == (first.view.prey == 0);
    });
}

// A heterogeneous job is planned only if all its components could start.
void obstruct_components(QueueModel& model, const std::unordered_set<std::uint32_t>& incomplete) {
    for (Candidate& candidate : model.candidates) {
        if (incomplete.contains(candidate.entry->view.het_id)) {
            candidate.is_obstructed = true;
            candidate.is_planned = false;
        }
    }
}

// Jobs in partitions that share no node can still delay each other through a license, a
// heterogeneous job, or one that has the same priority in both. Such partitions are ordered as one.
void group_by_domain(QueueModel& model, std::size_t domain_count) {
    std::vector<bool> is_linked(domain_count);
    for (const Candidate& candidate : model.candidates) {
        const auto components = model.components_of(candidate.entry->view);
        if (candidate.entry->needs_cluster_pool || !components.empty()) {
            is_linked[candidate.domain] = true;
        }
        for (const Entry* component : components) {
            is_linked[component->domain] = true;
        }
        for (const Entry& entry : candidate.entry->owner->entries) {
            if (shares_priority(entry) && entry.domain != candidate.domain) {
                is_linked[entry.domain] = is_linked[candidate.domain] = true;
            }
        }
    }
    for (Candidate& candidate : model.candidates) {
        candidate.domain = is_linked[candidate.domain] ? domain_count : candidate.domain;
    }
    std::ranges::stable_sort(model.candidates, {}, &Candidate::domain);
}

void find_candidates(QueueModel& model, KnownJobs& jobs) {
    model.candidates.clear();
    model.obstructed.clear();
    model.components.clear();
    std::unordered_set<std::uint32_t> incomplete;
    bool has_one_domain = true;
    for (Entry* entry : jobs.queue()) {
        const JobView& job = entry->view;
        const bool is_planned =
            entry->owner->entries.size() == 1 || entry == &entry_to_plan(*entry->owner, model);
        const bool is_obstructed = !job.obstacle.empty();
        const bool is_follower = job.het_id != 0 && job.het_id != job.id;
        if (is_obstructed && is_planned) {
            model.obstructed.push_back(entry);
            if (job.het_id != 0) {
                incomplete.insert(job.het_id);
            }
        } else if (is_follower && is_planned) {
            model.components[job.het_id].push_back(entry);
        }
        const bool is_one = shares_priority(*entry) && has_one_place(*entry->owner, jobs.machine());
        if ((!is_obstructed || may_return(job)) && (is_planned || !is_one)) {
            const bool pinned = job.pinned || !jobs.machine().partitions[job.partition].managed ||
                                (shares_priority(*entry) && !is_one);
            entry->job.eligible = entry->owner->attempt.eligible_since(jobs.clock().now);
            model.candidates.push_back({entry, entry->domain, 0, pinned,
                                        is_planned && !is_obstructed && !is_follower,
                                        is_obstructed});
            has_one_domain = has_one_domain && entry->domain == model.candidates.front().domain;
        }
    }
    if (!incomplete.empty()) {
        obstruct_components(model, incomplete);
    }
    if (!has_one_domain) {
        group_by_domain(model, jobs.pools().domain_count());
    }
}

// The jobs in a higher tier than one that waits for devices. To keep them off a node would let that
// one delay them.
std::vector<std::uint32_t> ahead_of_device_jobs(const QueueModel& model, const NodeTable& nodes) {
    std::unordered_map<std::uint32_t, std::int32_t> lowest; // by domain; the highest tier is 0
    for (const Candidate& candidate : model.candidates) {
        if (!candidate.is_obstructed && nodes.wants_devices(candidate.entry->uses)) {
            std::int32_t& tier = lowest[candidate.entry->domain];
            tier = std::min(tier, candidate.tier);
        }
    }
    std::vector<std::uint32_t> ids;
    for (const Candidate& candidate : model.candidates) {
        if (candidate.tier > lowest[candidate.entry->domain]) {
            ids.push_back(candidate.entry->view.id);
        }
    }
    return ids;
}

// Slurm gives a job that asks for a range of nodes as many as it can.
select::Job grown(const Entry& entry, const KnownJobs& jobs, std::span<const Amount> free) {
    if (!select::fits(entry.job.demand, free)) {
        return entry.job;
    }
    const Pools& pools = jobs.pools();
    const Amount most = jobs.nodes().open_nodes(entry.view.partition, entry.view.most_nodes);
    const Amount fewest = std::max<Amount>(total_of(entry.uses, node_kind), 1);
    const auto on_nodes = [&](Amount nodes) {
        std::vector<Use> uses = entry.uses;
        for (Use& use : uses) {
            use.amount = pools.is_cluster_wide(use.kind) ? use.amount : use.amount * nodes / fewest;
        }
        select::Job job = entry.job;
        job.demand.clear();
        pools.add_request(entry.view, uses, job.demand);
        return job;
    };
    const auto more = std::views::iota(fewest + 1, std::max(most, fewest) + 1);
    const auto too_many = std::ranges::partition_point(
        more, [&](Amount nodes) { return select::fits(on_nodes(nodes).demand, free); });
    return on_nodes(fewest + static_cast<Amount>(too_many - more.begin()));
}

// Returns how many of the jobs are misfits: they fit the pools, but Slurm would find no nodes.
Amount find_pending(QueueModel& model, KnownJobs& jobs) {
    const auto placement = static_cast<select::ResourceId>(jobs.pools().resources().size());
    NodeTable& nodes = jobs.nodes();
    model.pending.clear();
    model.owners.clear();
    Amount misfits = 0;
    for (std::uint32_t index = 0; index < model.candidates.size(); ++index) {
        Entry& entry = *model.candidates[index].entry;
        if (!model.candidates[index].is_planned) {
            continue;
        }
        select::Job* job = &entry.job;
        if (const auto components = model.components_of(entry.view); !components.empty()) {
            job = &model.made_up.emplace_back(entry.job);
            for (const Entry* component : components) {
                jobs.pools().add_request(component->view, component->uses, job->demand);
                job->tier = std::min(job->tier, component->job.tier);
            }
        } else if (entry.view.most_nodes > 0) {
            job = &model.made_up.emplace_back(grown(entry, jobs, model.free));
        }
        const std::uint32_t tasks = std::min(entry.view.tasks, planned_tasks);
        if (entry.owner->attempt.is_misfit(jobs.clock()) ||
            (select::fits(job->demand, model.free) &&
             !nodes.has_room_for(entry.view, entry.uses))) {
            job->demand.push_back({placement, 1});
            job->was_misfit = entry.job.was_misfit = true;
            if (job == &entry.job) {
                jobs.note_misfit(entry);
            }
            misfits += tasks;
        }
        for (std::uint32_t task = 0; task < tasks; ++task) {
            model.pending.push_back(job);
            model.owners.push_back(index);
        }
    }
    return misfits;
}

// Misfits have one more need, for something that comes free when the next running job ends.
void add_placement(QueueModel& model, Amount misfits) {
    const auto placement = static_cast<select::ResourceId>(model.resources.size());
    // So large that no job's share of it counts.
    model.resources.push_back({"placement", Amount{1} << 40U});
    model.free.push_back(0);
    if (!model.running.empty()) {
        select::Job& first = model.made_up.emplace_back(*model.running.front().job);
        first.demand.push_back({placement, misfits});
        model.running.front().job = &first;
    }
}

} // namespace

std::span<const Entry* const> QueueModel::components_of(const JobView& leader) const {
    if (leader.het_id == 0 || leader.het_id != leader.id) {
        return {};
    }
    const auto found = components.find(leader.het_id);
    return found != components.end() ? found->second : std::span<const Entry* const>();
}

void QueueModel::build(KnownJobs& jobs, const View& view, RealSeconds max_wait) {
    jobs.clear_misfits();
    made_up.clear();
    resources = jobs.pools().resources();
    free = jobs.pools().free();
    for (Amount& amount : free) {
        amount = std::max<Amount>(amount, 0);
    }
    running.assign(jobs.running().begin(), jobs.running().end());
    find_candidates(*this, jobs);
    precedence.settle(candidates, view, max_wait);
    if (NodeTable& nodes = jobs.nodes(); nodes.has_devices()) {
        nodes.let_lead(ahead_of_device_jobs(*this, nodes));
    }
    if (const Amount misfits = find_pending(*this, jobs); misfits > 0) {
        add_placement(*this, misfits);
    }
}

} // namespace fathom::live

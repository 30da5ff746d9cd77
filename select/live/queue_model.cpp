// The queue as one decision finds it.
#include "select/live/queue_model.hpp"

#include <algorithm>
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

// A heterogeneous job is a candidate only if all its components could start.
void settle_components(QueueModel& model, const std::unordered_set<std::uint32_t>& incomplete,
                       const Machine& machine) {
    std::erase_if(model.candidates, [&](const Candidate& candidate) {
        return candidate.entry->view.het_id != 0 &&
               incomplete.contains(candidate.entry->view.het_id);
    });
    for (Candidate& candidate : model.candidates) {
        for (const Entry* component : model.components_of(candidate.entry->view)) {
            candidate.pinned |=
                component->view.pinned || !machine.partitions[component->view.partition].managed;
        }
    }
}

// Jobs in partitions that share no node can still delay each other through a license, or through
// a heterogeneous job. Such partitions are ordered as one.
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
        if (!job.obstacle.empty()) {
            if (is_planned) {
                model.obstructed.push_back(entry);
            }
            if (is_planned && job.het_id != 0) {
                incomplete.insert(job.het_id);
            }
        } else if (job.het_id == 0 || job.het_id == job.id) {
            const bool pinned = job.pinned || !jobs.machine().partitions[job.partition].managed;
            entry->job.eligible = entry->owner->attempt.eligible_since(jobs.clock().now);
            model.candidates.push_back({entry, entry->domain, 0, pinned, is_planned});
            has_one_domain = has_one_domain && entry->domain == model.candidates.front().domain;
        } else if (is_planned) {
            model.components[job.het_id].push_back(entry);
        }
    }
    if (!model.components.empty() || !incomplete.empty()) {
        settle_components(model, incomplete, jobs.machine());
    }
    if (!has_one_domain) {
        group_by_domain(model, jobs.pools().domain_count());
    }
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
            }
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
    if (leader.het_id == 0) {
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
    if (const Amount misfits = find_pending(*this, jobs); misfits > 0) {
        add_placement(*this, misfits);
    }
}

} // namespace fathom::live

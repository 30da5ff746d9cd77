// The machine and its jobs as all views so far have told them.
#include "select/live/known_jobs.hpp"

#include "select/sorting.hpp"

#include <algorithm>
#include <tuple>

namespace fathom::live {
namespace {

// From so many starts in one view on, sorting all beats inserting each.
constexpr std::size_t many_starts = 64;

bool goes_before(const Entry* one, const Entry* other) {
    return std::tie(other->rank, one->view.submit, one->view.id, one->view.partition) <
           std::tie(one->rank, other->view.submit, other->view.id, other->view.partition);
}

void describe_but_demand(select::Job& job, const JobView& view, std::span<const Use> uses) {
    job.id = view.id;
    job.eligible = std::min(view.eligible, view.start);
    job.limit = view.limit;
    job.user = view.user;
    job.kind = view.name_hash;
    job.size = total_of(uses, cpu_kind);
    job.demand.clear();
}

} // namespace

const KnownJob* KnownJobs::find(std::uint32_t id) const {
    const auto known = jobs_.find(id);
    return known != jobs_.end() ? &known->second : nullptr;
}

KnownJob* KnownJobs::find(std::uint32_t id) {
    const auto known = jobs_.find(id);
    return known != jobs_.end() ? &known->second : nullptr;
}

void KnownJobs::describe(select::Job& job, const JobView& view,
                         std::span<const Use> request) const {
    describe_but_demand(job, view, request);
    if (is_on_machine(view, request)) {
        pools_.add_request(view, request, job.demand);
    }
}

// While slurmctld is reconfigured, a job may speak of nodes that the machine no longer has.
bool KnownJobs::is_on_machine(const JobView& job, std::span<const Use> uses) const {
    return job.partition < machine_.partitions.size() &&
           std::ranges::all_of(uses, [&](const Use& use) {
               return use.kind < machine_.kinds.size() &&
                      (use.node == no_node || use.node < machine_.nodes.size());
           });
}

void KnownJobs::set_priority(Entry& entry, std::uint32_t priority) {
    const std::uint64_t tier = machine_.partitions[entry.view.partition].tier;
    entry.view.priority = priority;
    entry.rank = tier << 32U | priority;
}

void KnownJobs::enter(Entry& entry) {
    const JobView& view = entry.view;
    nodes_.count(view, entry.uses, !entry.owner->is_running, 1);
    if (!entry.owner->is_running) {
        describe(entry.job, view, entry.uses);
        set_priority(entry, view.priority);
        entry.size = view.tasks * select::dominant_share(entry.job.demand, pools_.resources());
        entry.domain = pools_.domain_of(view.partition);
        entry.needs_cluster_pool = std::ranges::any_of(
            entry.uses, [&](const Use& use) { return pools_.is_cluster_wide(use.kind); });
        return;
    }
    describe_but_demand(entry.job, view, entry.uses);
    pools_.hold(view, entry.uses, entry.job);
    nodes_.take(view, entry.uses);
    const select::RunningJob added{&entry.job, view.start};
    running_.insert(is_running_sorted_ ? std::ranges::upper_bound(running_, added.deadline(), {},
                                                                  &select::RunningJob::deadline)
                                       : running_.end(),
                    added);
}

void KnownJobs::leave(Entry& entry) {
    const JobView& view = entry.view;
    nodes_.count(view, entry.uses, !entry.owner->is_running, -1);
    if (entry.owner->is_running) {
        pools_.release(entry.uses, entry.job);
        nodes_.take(view, entry.uses, -1);
        const auto first = std::ranges::lower_bound(running_, view.start + view.limit, {},
                                                    &select::RunningJob::deadline);
        running_.erase(
            std::ranges::find(first, running_.end(), &entry.job, &select::RunningJob::job));
    }
}

void KnownJobs::forget(KnownJob& job) {
    for (Entry& entry : job.entries) {
        leave(entry);
        entry.owner = nullptr;
    }
    if (!job.is_running && !job.entries.empty()) {
        left_.push_back(std::move(job.entries));
    }
    job.entries.clear();
}

void KnownJobs::tell(std::span<const JobView> views, const JobTable& table, bool is_running) {
    KnownJob& job = jobs_[views.front().id];
    const bool stays = !is_running && !job.is_running && job.entries.size() == views.size();
    if (stays) {
        std::ranges::for_each(job.entries, [&](Entry& entry) { leave(entry); });
    } else {
        forget(job);
        job.entries.resize(views.size());
    }
    job.is_running = is_running;
    for (std::size_t index = 0; index < views.size(); ++index) {
        Entry& entry = job.entries[index];
        const JobView& view = views[index];
        if (stays && (view.priority != entry.view.priority || view.submit != entry.view.submit ||
                      view.partition != entry.view.partition)) {
            sorted_ = 0;
        }
        entry.owner = &job;
        entry.view = view;
        entry.uses.assign(table.uses_of(view).begin(), table.uses_of(view).end());
        enter(entry);
        if (!is_running && !stays) {
            queue_.push_back(&entry);
        }
    }
    if (is_running) {
        job.attempt = {};
    } else {
        job.attempt.observe(views, clock_);
    }
}

// Returns whether any is new.
bool KnownJobs::note_preemptors(const JobTable& table) {
    const std::size_t known = preemptors_.size();
    for (const JobView& job : table.jobs) {
        const Access access{job.partition, job.victims};
        if (job.victims != 0 && job.partition < machine_.partitions.size() &&
            std::ranges::count(preemptors_, access) == 0) {
            preemptors_.push_back(access);
        }
    }
    return preemptors_.size() > known;
}

void KnownJobs::rebuild() {
    std::erase_if(preemptors_, [&](const Access& access) {
        return access.partition >= machine_.partitions.size();
    });
    pools_ = Pools(machine_, preemptors_);
    const std::vector<std::uint32_t> overdue = nodes_.overdue();
    nodes_ = NodeTable(machine_);
    nodes_.let_strand(overdue);
    running_.clear();
    is_running_sorted_ = false;
    queue_.clear();
    sorted_ = 0;
    std::erase_if(jobs_, [&](const auto& known) {
        return std::ranges::any_of(known.second.entries, [&](const Entry& entry) {
            return !is_on_machine(entry.view, entry.uses);
        });
    });
    for (auto& [id, job] : jobs_) {
        for (Entry& entry : job.entries) {
            enter(entry);
            if (!job.is_running) {
                queue_.push_back(&entry);
            }
        }
    }
    sort_running();
}

void KnownJobs::sort_running() {
    std::ranges::sort(running_, {}, [](const select::RunningJob& running) {
        return std::pair(running.deadline(), running.job->id);
    });
    is_running_sorted_ = true;
}

void KnownJobs::clear_misfits() {
    for (Entry* entry : misfits_) {
        entry->job.demand.pop_back();
    }
    misfits_.clear();
}

void KnownJobs::observe(const View& view) {
    clear_misfits();
    clock_.advance(view);
    bool is_outdated = view.is_whole;
    if (view.is_whole) {
        // Only the attempts are kept.
        for (auto& [id, job] : jobs_) {
            job.entries.clear();
        }
    }
    if ((view.is_whole || view.has_new_machine) && view.machine != machine_) {
        machine_ = view.machine;
        is_outdated = true;
    }
    if (note_preemptors(view.pending) || is_outdated) {
        rebuild();
    }
    for (const std::uint32_t id : view.gone) {
        if (auto gone = jobs_.extract(id)) {
            forget(gone.mapped());
        }
    }
    for (std::span<const JobView> rest = view.pending.jobs; !rest.empty();) {
        const auto other = std::ranges::find_if(
            rest, [&](const JobView& job) { return job.id != rest.front().id; });
        const std::span<const JobView> views(rest.begin(), other);
        if (std::ranges::all_of(views, [&](const JobView& job) {
                return is_on_machine(job, view.pending.uses_of(job));
            })) {
            tell(views, view.pending, false);
        }
        rest = {other, rest.end()};
    }
    take_running(view.running);
    for (const Rank& rank : view.ranks) {
        take_rank(rank);
    }
    if (view.is_whole) {
        std::erase_if(jobs_, [](const auto& known) { return known.second.entries.empty(); });
    }
}

void KnownJobs::take_running(const JobTable& table) {
    for (const JobView& view : table.jobs) {
        if (KnownJob* known = find(view.id)) {
            forget(*known);
        }
    }
    is_running_sorted_ = table.jobs.size() < many_starts;
    for (const JobView& view : table.jobs) {
        if (is_on_machine(view, table.uses_of(view))) {
            tell({&view, 1}, table, true);
        }
    }
    if (!is_running_sorted_) {
        sort_running();
    }
}

void KnownJobs::take_rank(const Rank& rank) {
    KnownJob* job = find(rank.job_id);
    if (job == nullptr || job->is_running) {
        return;
    }
    for (Entry& entry : job->entries) {
        if (entry.view.partition == rank.partition) {
            set_priority(entry, rank.priority);
            sorted_ = 0;
        }
    }
}

std::span<Entry* const> KnownJobs::queue() {
    if (!left_.empty()) {
        const auto has_left = [](const Entry* entry) { return entry->owner == nullptr; };
        sorted_ -= std::ranges::count_if(std::span(queue_).first(sorted_), has_left);
        std::erase_if(queue_, has_left);
        left_.clear();
    }
    select::merge_tail(queue_, sorted_, goes_before);
    sorted_ = queue_.size();
    return queue_;
}

} // namespace fathom::live

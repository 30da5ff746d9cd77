// What the planner tells of its last decision: why each job waits, and what is scarce.
#include "select/live/planner.hpp"
#include "select/resource_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fathom::live {
namespace {

Intent intent_of(const Verdict& verdict) {
    if (verdict.started > 0) {
        return Intent::start;
    }
    return verdict.reserved ? Intent::reserve : Intent::wait;
}

// Of what jobs lack at this moment, what the running ones will be last to give back.
class Shortages {
public:
    explicit Shortages(const QueueModel& model) : free_(model.free), releases_(free_.size()) {
        for (const select::RunningJob& running : model.running) {
            for (const select::Need& need : running.job->demand) {
                auto& releases = releases_[need.resource];
                const Amount before =
                    releases.empty() ? free_[need.resource] : releases.back().free;
                releases.push_back({before + need.amount, running.deadline()});
            }
        }
    }

    // With Timestamp::max() if there is not that much.
    [[nodiscard]] std::optional<std::pair<select::ResourceId, Timestamp>>
    worst_for(const select::Job& job) const {
        std::optional<std::pair<select::ResourceId, Timestamp>> worst;
        for (const select::Need& need : job.demand) {
            if (need.amount <= free_[need.resource]) {
                continue;
            }
            const auto& releases = releases_[need.resource];
            const auto enough = std::ranges::lower_bound(releases, need.amount, {}, &Release::free);
            const Timestamp time = enough != releases.end() ? enough->time : Timestamp::max();
            worst = worst && worst->second >= time ? worst : std::pair(need.resource, time);
        }
        return worst;
    }

private:
    struct Release {
        Amount free = 0; // from then on
        Timestamp time;
    };

    std::span<const Amount> free_;
    std::vector<std::vector<Release>> releases_;
};

// A job that lacks nothing now may lack what the chosen jobs are about to take.
std::string_view reason_for(const select::Job& job, const QueueModel& model,
                            std::span<const Amount> left) {
    const auto lacked = std::ranges::find_if(
        job.demand, [&](const select::Need& need) { return need.amount > left[need.resource]; });
    return lacked != job.demand.end() ? std::string_view(model.resources[lacked->resource].name)
                                      : "Priority";
}

// Of each candidate that is planned, from 1.
std::vector<std::uint32_t> stock_ranks(const QueueModel& model) {
    std::vector<std::uint32_t> order(model.candidates.size());
    std::iota(order.begin(), order.end(), 0);
    const auto rank_of = [&](std::uint32_t index) { return model.candidates[index].entry->rank; };
    if (!std::ranges::is_sorted(order, std::greater(), rank_of)) {
        std::ranges::stable_sort(order, std::greater(), rank_of);
    }
    std::vector<std::uint32_t> ranks(order.size());
    for (std::uint32_t rank = 0; const std::uint32_t index : order) {
        ranks[index] = model.candidates[index].is_planned ? ++rank : 0;
    }
    return ranks;
}

// A job's own association is a user's, unless that has the shares of its account.
std::optional<double> share_used(std::span<const ShareView> shares, std::uint32_t place) {
    const auto parent_of = [&](std::uint32_t at) {
        return at < shares.size() ? shares[at].parent : no_share;
    };
    place = parent_of(parent_of(place)) < shares.size() ? parent_of(place) : place;
    if (parent_of(place) >= shares.size() || shares[place].share <= 0) {
        return std::nullopt;
    }
    const double due = shares[place].share * shares[parent_of(place)].usage;
    return due > 0 ? std::round(100 * shares[place].usage / due) / 100 : 0;
}

PlannedJob planned_job(const Entry& entry, std::string_view reason) {
    return {.id = entry.view.id,
            .user = entry.view.user,
            .intent = Intent::wait,
            .waits_for = std::string(reason),
            .request = request_of(entry.view, entry.uses)};
}

// A job may ask the same of several pools that stand for one.
void add_wanted(const Pools& pools, const select::Demand& demand, Amount tasks,
                select::Amounts& wanted) {
    const auto plain = [&](const select::Need& need) { return pools.plain(need.resource); };
    for (const select::Need& need : demand) {
        if (&need == &*std::ranges::find(demand, plain(need), plain)) {
            wanted[plain(need)] += need.amount * tasks;
        }
    }
}

std::vector<PlannedResource> planned_resources(const Pools& pools, const select::Snapshot& snapshot,
                                               const select::Amounts& wanted) {
    const std::vector<double> weights = select::resource_weights(snapshot);
    std::vector<PlannedResource> resources;
    double shown = 0;
    for (select::ResourceId id = 0; id < pools.resources().size(); ++id) {
        if (const select::Resource& pool = snapshot.resources[id]; pools.plain(id) == id) {
            resources.push_back({pool.name, std::string(pools.place_of(id)), pool.capacity,
                                 snapshot.free[id], wanted[id], weights[id]});
            shown += weights[id];
        }
    }
    for (PlannedResource& resource : resources) {
        resource.weight = shown > 0 ? resource.weight / shown : 0;
    }
    return resources;
}

} // namespace

Plan Planner::explain(const View& view, Waits& waits) {
    const Pools& pools = jobs_.pools();
    Plan plan{.running = std::ssize(model_.running)};
    std::vector<Waits::Sighting> sightings;
    sightings.reserve(model_.obstructed.size() + model_.candidates.size());
    plan.jobs.reserve(sightings.capacity());

    const Shortages shortages(model_);
    select::Amounts left = model_.free;
    for (const select::QueueIndex start : decision_.starts) {
        select::take(model_.pending[start]->demand, left);
    }
    const std::vector<std::uint32_t> stock = stock_ranks(model_);
    const auto max_wait = std::chrono::ceil<Seconds>(policy_.max_wait());
    select::Amounts wanted(model_.resources.size());
    std::uint32_t rank = 0;
    for_each_ranked([&](std::uint32_t owner, select::QueueIndex index) {
        const Entry& entry = *model_.candidates[owner].entry;
        const select::Job& job = *model_.pending[index];
        const Verdict& verdict = arrangement_.verdicts()[owner];
        const auto worst = shortages.worst_for(job);
        const std::string_view reason =
            worst ? std::string_view(model_.resources[worst->first].name)
                  : reason_for(job, model_, verdict.started > 0 ? model_.free : left);
        const Seconds runtime = std::max(policy_.predict(job, Seconds(0)), Seconds(1));
        const auto add = [&](const Entry& part) -> PlannedJob& {
            sightings.push_back({&part.view, reason, runtime, verdict.started > 0});
            PlannedJob& planned = plan.jobs.emplace_back(planned_job(part, reason));
            planned.intent = intent_of(verdict);
            planned.runtime = runtime;
            planned.is_too_large =
                worst && worst->second == Timestamp::max() && reason != "placement";
            planned.share_used = share_used(view.shares, part.view.share);
            return planned;
        };
        PlannedJob& planned = add(entry);
        planned.rank = ++rank;
        planned.stock_rank = stock[owner];
        if (acts_ && !model_.candidates[owner].pinned) {
            planned.overdue = job.eligible + max_wait;
        }
        for (const Entry* component : model_.components_of(entry.view)) {
            add(*component);
        }
        plan.eligible += entry.view.tasks;
        add_wanted(pools, job.demand, entry.view.tasks, wanted);
    });
    plan.pending = plan.eligible;
    for (const Entry* entry : model_.obstructed) {
        sightings.push_back({.job = &entry->view, .reason = entry->view.obstacle});
        plan.jobs.emplace_back(planned_job(*entry, entry->view.obstacle)).share_used =
            share_used(view.shares, entry->view.share);
        plan.pending += entry->view.tasks;
    }
    plan.resources = planned_resources(pools, model_.snapshot(view.now), wanted);

    std::vector<std::uint32_t> domains;
    domains.reserve(view.machine.partitions.size());
    for (std::uint32_t partition = 0; partition < view.machine.partitions.size(); ++partition) {
        domains.push_back(pools.domain_of(partition));
    }
    overtaking_.observe(view, std::move(domains));
    waits.observe(view, sightings, overtaking_);
    overtaking_.note_lifts(outcome_.lifts);
    plan.lifted = overtaking_.lifted();
    plan.lifted_starts = overtaking_.lifted_starts();
    return plan;
}

void Planner::copy_jobs(JobTable& pending, JobTable& running) const {
    const auto copy = [](const Entry& entry, JobTable& table) {
        const std::size_t first_use = table.uses.size();
        table.uses.insert(table.uses.end(), entry.uses.begin(), entry.uses.end());
        table.add(entry.view, first_use);
    };
    const auto copy_rows = [&](const Entry* planned) {
        copy(*planned, pending);
        for (const Entry& entry : planned->owner->entries) {
            if (&entry != planned) {
                copy(entry, pending);
            }
        }
    };
    const auto copy_candidate = [&](std::uint32_t owner, select::QueueIndex /*index*/) {
        const Entry* entry = model_.candidates[owner].entry;
        copy_rows(entry);
        std::ranges::for_each(model_.components_of(entry->view), copy_rows);
    };
    pending.jobs.reserve(model_.candidates.size() + model_.obstructed.size());
    if (acts_) {
        for_each_ranked(copy_candidate);
    }
    for (std::uint32_t owner = 0; !acts_ && owner < model_.candidates.size(); ++owner) {
        if (model_.candidates[owner].is_planned) {
            copy_candidate(owner, 0);
        }
    }
    std::ranges::for_each(model_.obstructed, copy_rows);
    running.jobs.reserve(jobs_.running().size());
    for (const select::RunningJob& job : jobs_.running()) {
        copy(jobs_.find(job.job->id)->entries.front(), running);
    }
}

} // namespace fathom::live

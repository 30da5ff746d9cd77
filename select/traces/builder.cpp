#include "select/traces/builder.hpp"

#include "select/site/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fathom::select {
namespace {

// Stands for a limit that the trace does not tell, until all of it has been read.
constexpr Seconds unrecorded{0};

} // namespace

void Entry::ask(std::optional<ResourceId> resource, Amount amount) {
    if (resource && amount > 0) {
        std::erase_if(demand, [&](const Need& need) { return need.resource == *resource; });
        demand.push_back({*resource, amount});
    }
}

TraceBuilder::TraceBuilder(Site site, const Lines& lines)
    : lines_(lines), trace_{.workload = {.site = std::move(site)}} {}

std::optional<ResourceId> TraceBuilder::resource(const std::string& name) {
    const auto id = find_resource(site_, name);
    if (id || mentioned_.size() < most_resources) {
        mentioned_.insert(name);
    }
    return id;
}

void TraceBuilder::remark(std::vector<Remark>& remarks, std::string_view what) const {
    const auto known = std::ranges::find(remarks, what, &Remark::what);
    if (known == remarks.end()) {
        remarks.push_back({what, 1, lines_.number()});
    } else {
        ++known->count;
    }
}

UserId TraceBuilder::user_named(std::string_view name) {
    if (name.empty()) {
        return unknown_user;
    }
    const auto [user, is_new] = users_.try_emplace(std::string(name), users_.size());
    if (is_new) {
        trace_.workload.users.emplace_back(name);
    }
    return user->second;
}

// On simulated nodes, a job that counts its CPUs shares its nodes with others. A job that counts
// only nodes takes them whole.
void TraceBuilder::settle_nodes(Entry& entry, PastJob& past) {
    past.nodes = static_cast<std::uint32_t>(std::clamp<Amount>(entry.nodes, 0, UINT32_MAX));
    if (std::ranges::count(entry.demand, find_resource(site_, "cpu"), &Need::resource) > 0) {
        const auto node = find_resource(site_, "node");
        std::erase_if(entry.demand, [&](const Need& need) { return need.resource == node; });
    }
    const auto& partitions = site_.partitions;
    const auto partition = std::ranges::find(partitions, entry.partition, &Partition::name);
    if (partition != partitions.end()) {
        past.partition = static_cast<std::uint32_t>(partition - partitions.begin());
    } else if (!entry.partition.empty()) {
        remark(trace_.adjusted, "partition not in slurm.conf, so free to use any node");
    }
}

Seconds TraceBuilder::settle_limit(Entry& entry) {
    const bool recorded = entry.limit && *entry.limit > Seconds(0);
    const Seconds limit = recorded ? std::min(*entry.limit, no_limit) : no_limit;
    if (entry.runtime > limit) {
        entry.runtime = limit;
        remark(trace_.adjusted, "ran past the time limit, so cut to it");
    }
    longest_limit_ = std::max(longest_limit_, limit < no_limit ? limit : entry.runtime);
    if (!recorded) {
        // The job's own runtime would tell the policies what no live scheduler knows.
        remark(trace_.adjusted, "time limit not recorded, so given the trace's longest");
    }
    return recorded ? limit : unrecorded;
}

Status TraceBuilder::add(Entry entry) {
    if (kept_.size() == Trace::most_jobs) {
        return lines_.blame(
            fmt::format("past the limit of {} jobs: split the trace by date", Trace::most_jobs));
    }
    if (!admission_) {
        for (Node& node : site_.nodes) {
            node.capacity.resize(site_.resources.size());
        }
        admission_ = simulation::make_admission(trace_.workload);
    }
    PastJob past{.job = {.eligible = entry.submit, .kind = entry.kind}};
    if (!site_.nodes.empty()) {
        settle_nodes(entry, past);
    }
    std::ranges::sort(entry.demand, {}, &Need::resource);
    past.job.demand = std::move(entry.demand);
    if (!fits(past.job.demand, capacities(site_.resources))) {
        skip("larger than the machine");
        return {};
    }
    past.association = accounts_.association_of(entry.account, entry.user);
    past.qos = accounts_.qos_named(entry.qos);
    if (const std::string_view obstacle = admission_(past); !obstacle.empty()) {
        skip(obstacle);
        return {};
    }
    past.job.limit = settle_limit(entry);
    past.job.user = user_named(entry.user);
    past.runtime = entry.runtime;
    past.name = entry.id;
    kept_.push_back({std::move(past), entry.start});
    return {};
}

Status TraceBuilder::check_resources() const {
    std::vector<std::string> names;
    std::ranges::transform(mentioned_, std::back_inserter(names), excerpt);
    if (site_.resources.empty()) {
        return fail("the trace does not say how large the machine is: give --nodes slurm.conf, or "
                    "--capacity with an amount for some of {}",
                    fmt::join(names, ", "));
    }
    for (const std::string& name : site_.named_pools) {
        if (!mentioned_.contains(name)) {
            return fail("--capacity names {}, but the trace has only {}", excerpt(name),
                        fmt::join(names, ", "));
        }
    }
    return {};
}

Result<Trace> TraceBuilder::finish() {
    if (kept_.empty()) {
        std::string reasons;
        for (const Remark& skipped : trace_.skipped) {
            reasons += fmt::format("; skipped {}: {}", skipped.count, skipped.what);
        }
        return fail("there is no job to replay{}", reasons);
    }
    if (const Status checked = check_resources(); !checked) {
        return failure_of(checked);
    }
    const auto arrival = [](const Kept& kept) { return kept.past.job.eligible; };
    if (!std::ranges::is_sorted(kept_, {}, arrival)) {
        std::ranges::stable_sort(kept_, {}, arrival);
    }
    Workload& workload = trace_.workload;
    const bool has_starts = std::ranges::all_of(kept_, [](const Kept& kept) {
        return kept.start && *kept.start >= kept.past.job.eligible;
    });
    workload.jobs.reserve(kept_.size());
    for (auto& [past, start] : kept_) {
        past.job.id = workload.jobs.size();
        past.job.limit = past.job.limit == unrecorded ? longest_limit_ : past.job.limit;
        workload.jobs.push_back(std::move(past));
        if (has_starts) {
            trace_.recorded_starts.push_back(*start);
        }
    }
    if (std::ranges::all_of(workload.jobs,
                            [](const PastJob& past) { return past.job.demand.empty(); })) {
        return fail("no job asks for any resource that the machine has");
    }
    std::ranges::copy_if(mentioned_, std::back_inserter(trace_.ignored),
                         [&](const std::string& name) { return !find_resource(site_, name); });
    return std::move(trace_);
}

} // namespace fathom::select

#include "select/traces/builder.hpp"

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

TraceBuilder::TraceBuilder(Machine machine, const Lines& lines)
    : machine_(std::move(machine)), lines_(lines) {
    if (!machine_.nodes.empty()) {
        for (Node& node : machine_.nodes) {
            node.capacity.resize(machine_.resources.size());
        }
        layout_.emplace(Workload{.resources = machine_.resources,
                                 .nodes = machine_.nodes,
                                 .partitions = machine_.partitions});
    }
}

std::optional<ResourceId> TraceBuilder::resource(const std::string& name) {
    const auto id = machine_.find(name);
    if (id || mentioned_.size() < Machine::most_resources) {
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
void TraceBuilder::settle_nodes(Entry& entry, Job& job) {
    job.nodes = static_cast<std::uint32_t>(std::clamp<Amount>(entry.nodes, 0, UINT32_MAX));
    if (std::ranges::count(entry.demand, machine_.find("cpu"), &Need::resource) > 0) {
        const auto node = machine_.find("node");
        std::erase_if(entry.demand, [&](const Need& need) { return need.resource == node; });
    }
    const auto& partitions = machine_.partitions;
    const auto partition = std::ranges::find(partitions, entry.partition, &Partition::name);
    if (partition != partitions.end()) {
        job.partition = static_cast<std::uint32_t>(partition - partitions.begin());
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
    Job job{.eligible = entry.submit, .kind = entry.kind};
    if (layout_) {
        settle_nodes(entry, job);
    }
    job.demand = std::move(entry.demand);
    if (std::ranges::any_of(job.demand, [&](const Need& need) {
            return need.amount > machine_.resources[need.resource].capacity;
        })) {
        skip("larger than the machine");
        return {};
    }
    if (layout_ && !layout_->could_ever_place(job)) {
        skip("fits on no nodes of its partition");
        return {};
    }
    job.limit = settle_limit(entry);
    job.user = user_named(entry.user);
    kept_.push_back({{std::move(job), entry.runtime, std::string(entry.id)}, entry.start});
    return {};
}

Status TraceBuilder::check_resources() const {
    std::vector<std::string> names;
    std::ranges::transform(mentioned_, std::back_inserter(names), excerpt);
    if (machine_.resources.empty()) {
        return fail("the trace does not say how large the machine is: give --nodes slurm.conf, or "
                    "--capacity with an amount for some of {}",
                    fmt::join(names, ", "));
    }
    for (const std::string& name : machine_.required) {
        if (!mentioned_.contains(name)) {
            return fail("--capacity names {}, but the trace has only {}", excerpt(name),
                        fmt::join(names, ", "));
        }
    }
    return {};
}

// A slurm.conf has resources that no job of the trace asks for. Nobody wants their figures.
void TraceBuilder::keep_used_resources() {
    Workload& workload = trace_.workload;
    std::vector<bool> used(machine_.resources.size());
    for (const PastJob& past : workload.jobs) {
        for (const Need& need : past.job.demand) {
            used[need.resource] = true;
        }
    }
    std::vector<ResourceId> renumbered(used.size());
    for (const Node& node : machine_.nodes) {
        workload.nodes.push_back({node.name, {}});
    }
    for (ResourceId id = 0; id < used.size(); ++id) {
        if (!used[id]) {
            continue;
        }
        renumbered[id] = static_cast<ResourceId>(workload.resources.size());
        workload.resources.push_back(machine_.resources[id]);
        for (NodeIndex node = 0; node < workload.nodes.size(); ++node) {
            workload.nodes[node].capacity.push_back(machine_.nodes[node].capacity[id]);
        }
    }
    for (PastJob& past : workload.jobs) {
        for (Need& need : past.job.demand) {
            need.resource = renumbered[need.resource];
        }
    }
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
    workload.partitions = std::move(machine_.partitions);
    keep_used_resources();
    if (workload.resources.empty()) {
        return fail("no job asks for any resource that the machine has");
    }
    std::ranges::copy_if(mentioned_, std::back_inserter(trace_.ignored),
                         [&](const std::string& name) { return !machine_.find(name); });
    return std::move(trace_);
}

} // namespace fathom::select

#include "select/traces/builder.hpp"

#include "select/site/inventory.hpp"
#include "select/text/values.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fathom::select {

void Entry::ask(std::optional<ResourceId> resource, Amount amount) {
    if (resource && amount > 0) {
        std::erase_if(demand, [&](const Need& need) { return need.resource == *resource; });
        demand.push_back({*resource, amount});
    }
}

TraceBuilder::TraceBuilder(Site site, const Lines& lines, std::optional<Timestamp> begin)
    : lines_(lines), trace_{.workload = {.site = std::move(site),
                                         .begin = begin.value_or(Timestamp::min())}} {
    trace_.has_accounts = site_.associations.size() > 1;
}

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
        workload_.users.emplace_back(name);
    }
    return user->second;
}

void TraceBuilder::begin_jobs() {
    for (Node& node : site_.nodes) {
        node.capacity.resize(site_.resources.size());
    }
    for (const Partition& partition : site_.partitions) {
        partitions_.try_emplace(partition.name, partitions_.size());
    }
    capacities_ = capacities(site_.resources);
    cpu_ = find_resource(site_, "cpu");
    node_ = find_resource(site_, "node");
    gpu_part_ = find_resource(site_, gpu_part);
    admission_ = simulation::make_admission(workload_);
}

void TraceBuilder::settle_demand(Entry& entry, PastJob& past) const {
    Amount parts = 0;
    for (const auto& [resource, each] : site_.gpu_parts) {
        parts += each * std::min<Amount>(amount_in(entry.demand, resource), UINT32_MAX);
    }
    entry.ask(gpu_part_, parts);
    past.job.size = cpu_ ? amount_in(entry.demand, *cpu_) : 0;

    // On simulated nodes, a job that counts its CPUs shares its nodes with others. A job that
    // counts only nodes takes them whole.
    if (!site_.nodes.empty()) {
        past.nodes = static_cast<std::uint32_t>(std::clamp<Amount>(entry.nodes, 0, UINT32_MAX));
        std::erase_if(entry.demand, [&](const Need& need) {
            return past.job.size > 0 && need.resource == node_;
        });
    }
    // Its first need is what a job is billed for.
    std::ranges::sort(entry.demand, {}, &Need::resource);
    past.job.demand = std::move(entry.demand);
}

void TraceBuilder::settle_partition(const Entry& entry, PastJob& past) {
    const auto count = static_cast<std::uint32_t>(site_.partitions.size());
    if (entry.partition && !entry.partition->empty()) {
        const auto [known, is_new] =
            partitions_.try_emplace(std::string(*entry.partition), partitions_.size());
        if (is_new) {
            workload_.other_partitions.push_back(known->first);
        }
        if (known->second < count) {
            past.partition = known->second;
            return;
        }
        past.other_partition = known->second - count;
        if (count > 0 || !site_.nodes.empty()) {
            adjust("partition not in slurm.conf, so free to use any node");
        }
        return;
    }
    // A trace without the column holds the jobs of every partition, which one could not take.
    const std::uint32_t usual = site_.default_partition;
    if (usual != none &&
        (entry.partition || site_.partitions[usual].nodes.size() == site_.nodes.size())) {
        past.partition = usual;
    } else if (count > 0) {
        adjust("partition not recorded, so free to use any node");
    }
}

void TraceBuilder::settle_reservation(const Entry& entry, PastJob& past) {
    if (entry.reservation.empty()) {
        return;
    }
    // One name may stand for several reservations in turn.
    const Timestamp when = entry.start.value_or(entry.submit);
    for (std::uint32_t index = 0; index < site_.reservations.size(); ++index) {
        const AdvanceReservation& reservation = site_.reservations[index];
        if (reservation.name == entry.reservation && when < reservation.end &&
            (!entry.start || when >= reservation.start) &&
            (past.reservation == none ||
             reservation.start < site_.reservations[past.reservation].start)) {
            past.reservation = index;
        }
    }
    if (past.reservation == none) {
        adjust("reservation not in the dumps, so run outside it");
    }
}

Status TraceBuilder::settle_constraint(const Entry& entry, PastJob& past) {
    if (entry.constraint.empty()) {
        return {};
    }
    const auto constraint = constraints_.add(entry.constraint);
    if (!constraint) {
        return lines_.blame(constraint.error().message);
    }
    past.constraint = *constraint;
    if (*constraint == none) {
        adjust("constraint left out, since no node has a feature");
    } else if (Constraints::is_loosened(entry.constraint)) {
        adjust("constraint with counts or brackets, so met by any of its features");
    }
    return {};
}

Status TraceBuilder::settle_accounts(const Entry& entry, PastJob& past) {
    const std::string_view partition = past.partition != none
                                           ? site_.partitions[past.partition].name
                                           : entry.partition.value_or("");
    past.association = accounts_.association_of(entry.account, entry.user, partition);
    past.qos = accounts_.qos_of(entry.qos, past.association);
    if (past.qos == none && !entry.qos.empty()) {
        return lines_.blame(fmt::format("past the limit of {} QOS", most_qos));
    }
    if (accounts_.lacked_association(past.association)) {
        adjust("association not in the dumps, so given one share");
    }
    if (accounts_.lacked_qos(past.qos)) {
        adjust("QOS not in the dumps, so without priority or limits");
    }
    trace_.has_accounts = trace_.has_accounts || !entry.account.empty();
    past.job.user = user_named(entry.user);
    return {};
}

void TraceBuilder::settle_limit(const Entry& entry, PastJob& past) {
    const bool is_recorded = entry.limit > Seconds(0);
    const Seconds limit = is_recorded ? past.job.limit : no_limit;
    past.runtime = std::min(entry.runtime, limit);
    if (entry.runtime > limit) {
        adjust("ran past the time limit, so cut to it");
    }
    if (entry.is_running) {
        adjust("still running, so cut to the time that it had run");
    }
    longest_limit_ = std::max(longest_limit_, limit < no_limit ? limit : past.runtime);
    lacks_limit_.push_back(!is_recorded);
    if (!is_recorded) {
        // The job's own runtime would tell the policies what no live scheduler knows.
        adjust("time limit not recorded, so given the trace's longest");
    }
}

Status TraceBuilder::add(Entry entry) {
    if (workload_.jobs.size() == Trace::most_jobs) {
        return lines_.blame(
            fmt::format("past the limit of {} jobs: split the trace by date", Trace::most_jobs));
    }
    if (!admission_) {
        begin_jobs();
    }
    PastJob past{
        .job = {.id = workload_.jobs.size(),
                .eligible = entry.submit,
                .limit = std::clamp(entry.limit.value_or(Seconds(0)), Seconds(1), no_limit),
                .kind = entry.kind},
        .nice = entry.nice};
    if (entry.start && *entry.start < workload_.begin) {
        past.head_start = workload_.begin - *entry.start;
        if (past.head_start >= std::min(entry.runtime, entry.limit.value_or(no_limit))) {
            skip("over before the replay begins");
            return {};
        }
    }
    settle_demand(entry, past);
    if (!fits(past.job.demand, capacities_)) {
        skip("larger than the machine");
        return {};
    }
    settle_partition(entry, past);
    settle_reservation(entry, past);
    if (Status settled =
            settle_constraint(entry, past).and_then([&] { return settle_accounts(entry, past); });
        !settled) {
        return settled;
    }
    if (const std::string_view obstacle = admission_(past); !obstacle.empty()) {
        skip(obstacle);
        return {};
    }
    settle_limit(entry, past);
    past.name = entry.id;
    workload_.jobs.push_back(std::move(past));
    has_starts_ = has_starts_ && entry.start >= entry.submit;
    if (has_starts_) {
        trace_.recorded_starts.push_back(entry.start.value_or(entry.submit));
    }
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
    if (std::ranges::all_of(workload_.jobs,
                            [](const PastJob& past) { return past.job.demand.empty(); })) {
        return fail("no job asks for any resource that the machine has");
    }
    return {};
}

void TraceBuilder::sort_by_arrival() {
    std::vector<PastJob>& jobs = workload_.jobs;
    const auto order = [](const PastJob& past) {
        return std::pair(past.job.eligible, past.job.id);
    };
    if (!std::ranges::is_sorted(jobs, {}, order)) {
        std::ranges::sort(jobs, {}, order);
    }
    const std::vector<Timestamp> starts = std::exchange(trace_.recorded_starts, {});
    for (JobId id = 0; id < jobs.size(); ++id) {
        const JobId as_read = std::exchange(jobs[id].job.id, id);
        jobs[id].job.limit = lacks_limit_[as_read] ? longest_limit_ : jobs[id].job.limit;
        if (has_starts_) {
            trace_.recorded_starts.push_back(starts[as_read]);
        }
    }
}

Result<Trace> TraceBuilder::finish() {
    if (std::ranges::all_of(workload_.jobs,
                            [](const PastJob& past) { return past.head_start > Seconds(0); })) {
        std::string reasons =
            workload_.jobs.empty() ? "" : " but those that are running when it begins";
        for (const Remark& skipped : trace_.skipped) {
            reasons += fmt::format("; skipped {}: {}", skipped.count, skipped.what);
        }
        return fail("there is no job to replay{}", reasons);
    }
    return check_resources().map([&] {
        sort_by_arrival();
        std::ranges::copy_if(mentioned_, std::back_inserter(trace_.ignored),
                             [&](const std::string& name) { return !find_resource(site_, name); });
        return std::move(trace_);
    });
}

} // namespace fathom::select

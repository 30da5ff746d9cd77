// sfathom queue: why each pending job waits, when it should start, and which resource is scarce.
#include "common/escape.hpp"
#include "common/process.hpp"
#include "common/text.hpp"
#include "select/live/plan_store.hpp"
#include "tools/sfathom/report/listing.hpp"
#include "tools/sfathom/report/site.hpp"

#include <algorithm>
#include <random>
#include <unordered_map>

namespace fathom::cli {
namespace {

using namespace report;

constexpr Flag flags[] = {
    {"jobs", 'j', "LIST", "Only these jobs"},
    {"user", 'u', "LIST", "Only the jobs of these users"},
    {"partition", 'r', "LIST", "Only the jobs in these partitions"},
    {"resources", '\0', "", "List the resources in place of the jobs"},
    {"noheader", 'n', "", "Leave out the header and the summary"},
    {"parsable2", 'P', "", "Put | between cells"},
    {"csv", '\0', "", "Print CSV"},
    {"json", '\0', "", "Print JSON"},
};

struct QueuedJob {
    std::uint32_t id = 0;
    std::string label;
    std::string user;
    std::string partition;
    std::string reason;
    std::string name;
    const live::PlannedJob* planned = nullptr;
};

// Slurm decides which jobs the caller may see.
Result<std::string> ask_squeue(const Arguments& arguments, std::string_view separator) {
    std::vector<std::string> command{
        "squeue", "--noheader", "--states=PENDING",
        fmt::format("--format=%A{0}%i{0}%u{0}%P{0}%r{0}%j{0}", separator)};
    for (const char* filter : {"jobs", "user", "partition"}) {
        if (const auto value = arguments.value(filter)) {
            command.push_back(fmt::format("--{}={}", filter, *value));
        }
    }
    return output_of(command);
}

std::vector<QueuedJob> join(std::string_view listing, std::string_view separator,
                            const live::Plan& plan) {
    std::unordered_map<std::uint32_t, const live::PlannedJob*> planned;
    for (const live::PlannedJob& job : plan.jobs) {
        planned[job.id] = &job;
    }
    const auto next = [&] {
        const std::string field(listing.substr(0, listing.find(separator)));
        listing.remove_prefix(std::min(listing.size(), field.size() + separator.size()));
        return field;
    };
    std::vector<QueuedJob> jobs;
    while (const auto id = parse_number<std::uint32_t>(trim(next()))) {
        jobs.push_back({*id, next(), next(), next(), next(), next(), planned[*id]});
    }
    std::ranges::sort(jobs, {}, [](const QueuedJob& job) {
        return std::pair(job.planned != nullptr ? job.planned->rank : UINT32_MAX, job.id);
    });
    return jobs;
}

std::string explain(const QueuedJob& job, const live::Plan& plan) {
    const bool waits_its_turn = job.reason == "None" || job.reason == "Priority" ||
                                job.reason == "Resources" || job.reason == "Licenses";
    if (job.planned == nullptr || (!waits_its_turn && job.planned->waits_for == "placement")) {
        return job.reason;
    }
    const live::PlannedJob& planned = *job.planned;
    if (planned.intent == live::Intent::start) {
        return plan.mode == "on" ? "is starting" : "would start now";
    }
    const std::string what = planned.waits_for == "Priority"    ? "its turn"
                             : planned.waits_for == "placement" ? "nodes that suit it"
                                                                : planned.waits_for;
    if (!planned.start && planned.waits_for != "placement") {
        return fmt::format("needs more {} than is up", what);
    }
    return fmt::format("waits for {}{}", what,
                       planned.intent == live::Intent::reserve ? ", with a reservation" : "");
}

Status print_queue(const Arguments& arguments, std::span<const QueuedJob> jobs,
                   const live::Plan& plan) {
    std::vector<std::vector<Value>> rows;
    for (const QueuedJob& job : jobs) {
        auto& row = rows.emplace_back(
            std::vector<Value>{job.label, job.name, job.user, job.partition, Placeholder{},
                               Placeholder{"N/A"}, Placeholder{}, explain(job, plan)});
        if (job.planned != nullptr) {
            row[4] = std::int64_t{job.planned->rank};
            row[5] = job.planned->start ? Value(*job.planned->start) : row[5];
            row[6] = job.planned->runtime;
        }
    }
    return print_rows(arguments, "jobs",
                      {{"JobID", -32, true},
                       {"JobName", -20, true},
                       {"User", -16, true},
                       {"Partition", -20, true},
                       {"Rank", 8, true},
                       {"Start", -32, true},
                       {"Runtime", 14, true},
                       {"Why", -100, true}},
                      rows);
}

Status print_resources(const Arguments& arguments, const live::Plan& plan) {
    std::vector<std::vector<Value>> rows;
    rows.reserve(plan.resources.size());
    for (const live::PlannedResource& resource : plan.resources) {
        rows.push_back({resource.name, resource.partition, resource.capacity, resource.free,
                        resource.wanted, 100 * resource.weight});
    }
    return print_rows(arguments, "resources",
                      {{"Resource", -40, true},
                       {"Partition", -20, true},
                       {"Capacity", 16, true},
                       {"Free", 16, true},
                       {"Wanted", 16, true},
                       {"Weight", 8, true}},
                      rows);
}

void print_summary(const live::Plan& plan) {
    fmt::print("\n{} running, {} pending, {} eligible. Policy {} {}.\n", plan.running, plan.pending,
               plan.eligible, escape_terminal(plan.policy),
               plan.mode == "on" ? "orders the queue" : "only advises");
    const live::PlannedResource* scarcest = nullptr;
    for (const live::PlannedResource& resource : plan.resources) {
        if (resource.wanted > resource.free &&
            (scarcest == nullptr || resource.weight > scarcest->weight)) {
            scarcest = &resource;
        }
    }
    if (scarcest != nullptr) {
        const std::string place = scarcest->partition.empty() ? "" : " in " + scarcest->partition;
        fmt::print("Scarcest: {}, with {} of {} free and {} wanted.\n",
                   escape_terminal(scarcest->name + place), scarcest->free, scarcest->capacity,
                   scarcest->wanted);
    }
}

Result<live::Plan> current_plan() {
    auto plan = open_site_store().and_then(
        [](const SiteStore& site) { return live::read_plan(site.store.top()); });
    if (!plan) {
        return fail("there is no plan: {}", plan.error().message);
    }
    if (!plan->is_current(now()) || plan->has_stopped) {
        return fail("the last plan is {} old", format_duration(now() - plan->date));
    }
    if (!plan->problem.empty() || plan->mode == "off") {
        return fail("the planner is off: {}",
                    plan->problem.empty() ? "fathom_mode=off" : plan->problem);
    }
    return plan;
}

Result<int> run(const Arguments& arguments) {
    if (arguments.has("resources")) {
        return current_plan()
            .and_then([&](const live::Plan& plan) { return print_resources(arguments, plan); })
            .map([] { return 0; });
    }
    // squeue escapes nothing, so the separator is one that no job's name can hold.
    const std::string separator = fmt::format("<{:x}>", std::random_device()());
    const auto listing = ask_squeue(arguments, separator);
    if (!listing) {
        return failure_of(listing);
    }
    const auto plan = current_plan();
    if (!plan) {
        warn(plan.error().message + "; these are Slurm's reasons (see sfathom check)");
    }
    const live::Plan none;
    const live::Plan& known = plan ? *plan : none;
    const Status printed = print_queue(arguments, join(*listing, separator, known), known);
    const bool is_for_people =
        std::ranges::none_of(std::array{"noheader", "parsable2", "csv", "json"},
                             [&](const char* flag) { return arguments.has(flag); });
    if (printed && plan && is_for_people) {
        print_summary(*plan);
    }
    return printed.map([] { return 0; });
}

const Registration registration({
    .name = "queue",
    .summary = "Say why each pending job waits, when it should start, and what is scarce",
    .flags = flags,
    .run = run,
});

} // namespace
} // namespace fathom::cli

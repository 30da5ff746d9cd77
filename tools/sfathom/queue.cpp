// sfathom queue: why each pending job waits, when it should start, and which resource is scarce.
#include "common/escape.hpp"
#include "tools/sfathom/queue/fields.hpp"
#include "tools/sfathom/queue/pending.hpp"
#include "tools/sfathom/report/listing.hpp"
#include "tools/sfathom/report/site.hpp"

#include <algorithm>

namespace fathom::cli {
namespace {

using namespace report;

constexpr Flag flags[] = {
    {"me", '\0', "", "Only your own jobs"},
    {"jobs", 'j', "LIST", "Only these jobs"},
    {"user", 'u', "LIST", "Only the jobs of these users"},
    {"partition", 'p', "LIST", "Only the jobs in these partitions"},
    {"partitions", 'r', "LIST", "The same, with sacct's letter"},
    {"account", 'A', "LIST", "Only the jobs of these accounts"},
    {"qos", 'q', "LIST", "Only the jobs with these QOS"},
    {"format", 'o', "LIST", "These fields, each perhaps with %WIDTH"},
    {"long", 'l', "", "Add the likely range, stock's rank, the account's standing and Overdue"},
    {"helpformat", 'e', "", "List the fields"},
    {"resources", '\0', "", "List the resources in place of the jobs"},
    {"noheader", 'n', "", "Leave out the header and the summary"},
    {"parsable2", 'P', "", "Put | between cells"},
    {"csv", '\0', "", "Print CSV"},
    {"json", '\0', "", "Print JSON"},
};

Status print_resources(const Arguments& arguments, const live::Plan& plan) {
    if (plan.resources.empty()) {
        return fail("PrivateData hides the resources");
    }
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

Result<int> run(const Arguments& arguments) {
    if (arguments.has("helpformat")) {
        queue::print_fields();
        return 0;
    }
    if (arguments.has("resources")) {
        return open_site_store()
            .and_then([](const SiteStore& site) { return queue::current_plan(site.store); })
            .and_then([&](const live::Plan& plan) { return print_resources(arguments, plan); })
            .map([] { return 0; });
    }
    const auto filter = queue::Filter::parse(arguments);
    if (!filter) {
        return failure_of(filter);
    }
    const auto plan = queue::pending_jobs(*filter);
    if (!plan) {
        return failure_of(plan);
    }
    const Status printed = queue::print_pending(arguments, *plan);
    const bool is_for_people =
        std::ranges::none_of(std::array{"noheader", "parsable2", "csv", "json"},
                             [&](const char* flag) { return arguments.has(flag); });
    if (printed && !plan->mode.empty() && is_for_people) {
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

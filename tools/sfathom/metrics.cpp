// sfathom metrics: faults, the queue, waits, forecasts, variance and the boards as Prometheus text.
#include "common/record/digest.hpp"
#include "gres/status.hpp"
#include "select/live/plan_store.hpp"
#include "tools/sfathom/checks/check.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/metrics/job_counts.hpp"
#include "tools/sfathom/report/node_tally.hpp"
#include "tools/sfathom/report/selection.hpp"
#include "tools/sfathom/report/site.hpp"

#include <algorithm>

namespace fathom::cli {
namespace {

using namespace report;
using metrics::Exposition;
using metrics::label;

constexpr Flag flags[] = {
    {"starttime", 'S', "TIME", "Count jobs since then (default: 0:00 UTC; for variance, now-1day)"},
};

void add_findings(Exposition& out, const Site& site) {
    run_checks(site, [&](std::string_view topic, std::span<const Finding> findings) {
        for (const auto& [verdict, name] :
             {std::pair(Verdict::unused, "unused"), std::pair(Verdict::warning, "warning"),
              std::pair(Verdict::broken, "broken")}) {
            out.add("check_findings", "What sfathom check finds on this host.",
                    static_cast<double>(std::ranges::count(findings, verdict, &Finding::verdict)),
                    label("topic", topic) + "," + label("verdict", name));
        }
    });
    for (const Mode mode : {Mode::off, Mode::advise, Mode::on}) {
        out.add("configured_mode", "The mode that this host's slurm.conf gives.",
                mode == site.settings.mode, label("mode", name_of(mode)));
    }
}

void add_queue(Exposition& out, const Result<live::Plan>& plan) {
    const bool is_heard = plan && plan->is_current(now()) && !plan->has_stopped;
    const bool is_up = is_heard && plan->problem.empty();
    out.add("planner_up",
            "Whether the planner in slurmctld has been heard from lately, with no problem.", is_up);
    if (!is_heard) {
        return;
    }
    for (const Mode mode : {Mode::off, Mode::advise, Mode::on}) {
        out.add("planner_mode", "The mode in effect, which is off while there is a problem.",
                name_of(mode) == (is_up ? plan->mode : "off"), label("mode", name_of(mode)));
    }
    for (const auto& [state, count] :
         {std::pair("pending", plan->pending), std::pair("eligible", plan->eligible),
          std::pair("running", plan->running)}) {
        out.add("queue_jobs", "Jobs and array tasks. The eligible are among the pending.", count,
                label("state", state));
    }
    out.add("planner_lifted_jobs", "Pending jobs whose priority the planner has raised.",
            plan->lifted);
    out.add("planner_lifted_starts_total", "Jobs that started with such a lift.",
            plan->lifted_starts);
    out.add("planner_locked_seconds", "How long the last pass held slurmctld's locks.",
            RealSeconds(plan->locks_held).count());
    out.add("planner_decision_seconds", "How long the last pass took to decide.",
            RealSeconds(plan->decision_time).count());
    for (const live::PlannedResource& resource : plan->resources) {
        const auto labels =
            label("resource", resource.name) + "," + label("partition", resource.partition);
        out.add("resource_capacity", "How much of the resource there is.", resource.capacity,
                labels);
        out.add("resource_free", "How much of the resource is free.", resource.free, labels);
        out.add("resource_wanted", "How much of the resource the eligible jobs ask for.",
                resource.wanted, labels);
        out.add("resource_weight", "The resource's part of all running and queued work.",
                resource.weight, labels);
    }
}

Status add_jobs(Exposition& out, const Store& store, const Selection& selection, Timestamp since) {
    metrics::JobCounts counts(since);
    NodeTallies nodes;
    std::map<std::string, RealSeconds> lost_by_cause;
    RealSeconds observed{};
    double jobs = 0;
    const Status read = selection.read(store, [&](const JobRecord& record) {
        counts.add(record);
        nodes.add(record);
        jobs += variance_of(record.steps) ? 1 : 0;
        for (const StepRecord& step : record.steps) {
            if (is_profiled(step)) {
                observed += step.variance->observed;
                lost_by_cause[step.variance->cause] += step.variance->lost;
            }
        }
    });
    counts.expose(out);
    out.add("variance_jobs", "Profiled jobs in the window.", jobs);
    out.add("variance_observed_seconds", "Their ranks' time.", observed.count());
    for (const auto& [cause, lost] : lost_by_cause) {
        out.add("variance_lost_seconds", "Their ranks' lost time, by each step's main cause.",
                lost.count(), label("cause", cause));
    }
    for (const auto* entry : nodes.by_name()) {
        const auto& [name, node] = *entry;
        const std::string labels = label("node", name);
        out.add("node_observed_seconds", "The whole time of the profiled jobs that used the node.",
                node.observed.count(), labels);
        out.add("node_lost_seconds", "The lost time that is charged to the node.",
                node.lost.count(), labels);
        out.add("node_suspect", "Whether several jobs and users found the node slow.",
                node.is_suspect(), labels);
    }
    return read;
}

void add_boards(Exposition& out, const Store& store) {
    for (const vfpga::BoardState& state : vfpga::read_board_states(store.top())) {
        const auto labels = label("node", state.node) + "," + label("board", state.board.name);
        out.add("board_up", "Whether the board is sound and its node has reported lately.",
                state.fault.empty() && !state.is_stale(), labels);
        if (state.is_stale()) {
            continue;
        }
        double busy = 0;
        for (const vfpga::TenantState& tenant : state.tenants) {
            busy += tenant.held > RealSeconds() ? tenant.busy / tenant.held : 0;
        }
        out.add("board_slots", "The board's slots.", state.board.slots(), labels);
        out.add("board_slots_used", "The slots that jobs hold.", state.slots_in_use(), labels);
        out.add("board_tenants", "The jobs on the board.", state.tenants.size(), labels);
        out.add("board_busy_ratio", "The sum of each tenant's busy part of its stay.", busy,
                labels);
        if (state.watts) {
            out.add("board_power_watts", "The board's power draw.", *state.watts, labels);
        }
    }
}

Result<int> run(const Arguments& arguments) {
    const auto selection = parse_selection(arguments, "now-1day", true);
    const auto site = inspect_site();
    if (!selection || !site) {
        return selection ? failure_of(site) : failure_of(selection);
    }
    const Timestamp present = now();
    Exposition out;
    out.add("metrics_timestamp_seconds", "When these were taken.",
            RealSeconds(present.time_since_epoch()).count());
    add_findings(out, *site);

    // A store that is lost or hangs is what the alerts are for, so the rest is printed anyway.
    const auto opened = site->store.and_then(open_site_store);
    add_queue(out, opened.and_then([](const SiteStore& own) {
        // Under PrivateData only the whole plan has the resources.
        auto plan = live::read_plan_summary(own.store.top());
        return plan && plan->resources.empty() ? live::read_plan(own.store.top()) : plan;
    }));
    if (!opened) {
        warn(opened.error().message);
        out.print();
        return 0;
    }
    if (!is_admin(opened->store)) {
        warn("only your own jobs are counted; an admin sees those of all users");
    }
    add_boards(out, opened->store);
    const Timestamp since = arguments.has("starttime")
                                ? selection->query.from
                                : Timestamp(std::chrono::floor<std::chrono::days>(present));
    return add_jobs(out, opened->store, *selection, since).map([&] {
        out.print();
        return 0;
    });
}

const Registration registration({
    .name = "metrics",
    .summary = "Print the mode, faults, waits, forecasts, variance and boards for Prometheus",
    .flags = flags,
    .run = run,
});

} // namespace
} // namespace fathom::cli

// sfathom metrics: the queue, its resources, variance and the boards as Prometheus text.
#include "common/escape.hpp"
#include "common/record/digest.hpp"
#include "gres/status.hpp"
#include "select/live/plan_store.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/report/node_tally.hpp"
#include "tools/sfathom/report/selection.hpp"
#include "tools/sfathom/report/site.hpp"

namespace fathom::cli {
namespace {

using namespace report;

constexpr Flag flags[] = {
    {"starttime", 'S', "TIME", "Count the variance of the jobs since then (default: now-1day)"},
};

// Keeps the samples of each gauge together, as the format requires.
class Gauges {
public:
    void add(std::string_view name, std::string_view help, double value,
             std::string_view labels = {}) {
        std::string& text = families_[name];
        if (text.empty()) {
            text = fmt::format("# HELP fathom_{0} {1}\n# TYPE fathom_{0} gauge\n", name, help);
        }
        text += labels.empty() ? fmt::format("fathom_{} {}\n", name, value)
                               : fmt::format("fathom_{}{{{}}} {}\n", name, labels, value);
    }

    void print() const {
        for (const auto& [name, text] : families_) {
            fmt::print("{}", text);
        }
    }

private:
    std::map<std::string_view, std::string> families_;
};

std::string label(std::string_view name, std::string_view value) {
    std::string text = fmt::format("{}=\"", name);
    for (const char character : escape_terminal(value)) {
        text += character == '"' || character == '\\' ? "\\" : "";
        text += character;
    }
    return text + '"';
}

void add_queue(Gauges& gauges, const Settings& settings) {
    const auto plan = live::read_plan_summary(settings.store);
    const bool is_heard = plan && plan->is_current(now()) && !plan->has_stopped;
    const bool is_up = is_heard && plan->problem.empty();
    gauges.add("planner_up",
               "Whether the planner in slurmctld has been heard from lately, with no problem.",
               is_up);
    if (!is_heard) {
        return;
    }
    for (const Mode mode : {Mode::off, Mode::advise, Mode::on}) {
        gauges.add("planner_mode", "The mode in effect, which is off while there is a problem.",
                   name_of(mode) == (is_up ? plan->mode : "off"), label("mode", name_of(mode)));
    }
    for (const auto& [state, count] :
         {std::pair("pending", plan->pending), std::pair("eligible", plan->eligible),
          std::pair("running", plan->running)}) {
        gauges.add("queue_jobs", "Jobs and array tasks. The eligible are among the pending.", count,
                   label("state", state));
    }
    gauges.add("planner_locked_seconds", "How long the last pass held slurmctld's locks.",
               RealSeconds(plan->locks_held).count());
    gauges.add("planner_decision_seconds", "How long the last pass took to decide.",
               RealSeconds(plan->decision_time).count());
    for (const live::PlannedResource& resource : plan->resources) {
        const auto labels =
            label("resource", resource.name) + "," + label("partition", resource.partition);
        gauges.add("resource_capacity", "How much of the resource there is.", resource.capacity,
                   labels);
        gauges.add("resource_free", "How much of the resource is free.", resource.free, labels);
        gauges.add("resource_wanted", "How much of the resource the eligible jobs ask for.",
                   resource.wanted, labels);
        gauges.add("resource_weight", "The resource's part of all running and queued work.",
                   resource.weight, labels);
    }
}

Status add_variance(Gauges& gauges, const Store& store, const Selection& selection) {
    NodeTallies nodes;
    std::map<std::string, RealSeconds> lost_by_cause;
    RealSeconds observed{};
    double jobs = 0;
    const Status read = selection.read(store, [&](const JobRecord& record) {
        nodes.add(record);
        jobs += variance_of(record.steps) ? 1 : 0;
        for (const StepRecord& step : record.steps) {
            if (is_profiled(step)) {
                observed += step.variance->observed;
                lost_by_cause[step.variance->cause] += step.variance->lost;
            }
        }
    });
    gauges.add("variance_jobs", "Profiled jobs in the window.", jobs);
    gauges.add("variance_observed_seconds", "Their ranks' time.", observed.count());
    for (const auto& [cause, lost] : lost_by_cause) {
        gauges.add("variance_lost_seconds", "Their ranks' lost time, by each step's main cause.",
                   lost.count(), label("cause", cause));
    }
    for (const auto* entry : nodes.by_name()) {
        const auto& [name, node] = *entry;
        const std::string labels = label("node", name);
        gauges.add("node_observed_seconds",
                   "The whole time of the profiled jobs that used the node.", node.observed.count(),
                   labels);
        gauges.add("node_lost_seconds", "The lost time that is charged to the node.",
                   node.lost.count(), labels);
        gauges.add("node_suspect", "Whether several jobs and users found the node slow.",
                   node.is_suspect(), labels);
    }
    return read;
}

void add_boards(Gauges& gauges, const Store& store) {
    for (const vfpga::BoardState& state : vfpga::read_board_states(store.top())) {
        const auto labels = label("node", state.node) + "," + label("board", state.board.name);
        gauges.add("board_up", "Whether the board is sound and its node has reported lately.",
                   state.fault.empty() && !state.is_stale(), labels);
        if (state.is_stale()) {
            continue;
        }
        double busy = 0;
        for (const vfpga::TenantState& tenant : state.tenants) {
            busy += tenant.held > RealSeconds() ? tenant.busy / tenant.held : 0;
        }
        gauges.add("board_slots", "The board's slots.", state.board.slots(), labels);
        gauges.add("board_slots_used", "The slots that jobs hold.", state.slots_in_use(), labels);
        gauges.add("board_tenants", "The jobs on the board.", state.tenants.size(), labels);
        gauges.add("board_busy_ratio", "The sum of each tenant's busy part of its stay.", busy,
                   labels);
        if (state.watts) {
            gauges.add("board_power_watts", "The board's power draw.", *state.watts, labels);
        }
    }
}

Result<int> run(const Arguments& arguments) {
    const auto selection = parse_selection(arguments, "now-1day", true);
    const auto site = open_site_store();
    if (!selection || !site) {
        return selection ? failure_of(site) : failure_of(selection);
    }
    if (!is_admin(site->store)) {
        warn("variance is that of your own jobs; an admin sees that of all users");
    }
    Gauges gauges;
    add_queue(gauges, site->settings);
    add_boards(gauges, site->store);
    return add_variance(gauges, site->store, *selection).map([&] {
        gauges.print();
        return 0;
    });
}

const Registration registration({
    .name = "metrics",
    .summary = "Print the queue, resource weights, variance and boards for Prometheus",
    .flags = flags,
    .run = run,
});

} // namespace
} // namespace fathom::cli

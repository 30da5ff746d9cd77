// sfathom check: is the select plugin live in slurmctld, and does Slurm's setup let it work?
#include "common/installation.hpp"
#include "common/text.hpp"
#include "select/live/plan_store.hpp"
#include "tools/sfathom/checks/check.hpp"
#include "tools/sfathom/checks/patience.hpp"
#include "tools/sfathom/running_conf.hpp"

#include <algorithm>
#include <thread>

namespace fathom::cli {
namespace {

using namespace std::chrono_literals;

// A slurmctld that has just started publishes its first plan well within this.
constexpr auto patience = 5s;

std::string change(const Site& site, std::string_view key, std::string_view line) {
    const ConfLine* old = site.conf.line_of(key);
    return old != nullptr ? fmt::format("In {}, set {}", old->place, line)
                          : fmt::format("Add to {}: {}", site.conf.path.native(), line);
}

// Why slurm.conf does not load the plugin, if it does not.
std::optional<Finding> check_loading(const Site& site) {
    const std::string_view listed = site.conf.value_of("PluginDir");
    const auto built = read_conf(library_folder() / "built-for.conf");
    const std::string remedy =
        change(site, "PluginDir",
               fmt::format("PluginDir={}:{}", library_folder().native(),
                           built ? built->value_of("SlurmPluginDir") : "<Slurm's plugin folder>")) +
        ", and restart slurmctld";
    const auto folders = split(listed, ":");
    for (const std::string_view folder : folders) {
        if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) {
            return Finding{Verdict::broken,
                           fmt::format("PluginDir names {}, which this host lacks, so no Slurm "
                                       "command works here",
                                       folder),
                           "Create it, or change " + site.conf.line_of("PluginDir")->place};
        }
    }
    if (std::ranges::none_of(folders, loads_fathom)) {
        return Finding{Verdict::unused, "Slurm schedules as stock, and jobs leave no records",
                       remedy};
    }
    if (!loads_fathom(listed)) {
        return Finding{Verdict::broken, "Slurm's own folder comes first in PluginDir", remedy};
    }
    return std::nullopt;
}

Result<live::Plan> await_plan(const Site& site, Timestamp booted) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (true) {
        const Path& store = site.settings.store;
        auto plan = unless_hung(store, [store] { return live::read_plan_summary(store); });
        if (plan && plan->date >= booted && plan->is_current(now()) && !plan->has_stopped) {
            return plan;
        }
        if (std::chrono::steady_clock::now() > deadline) {
            return plan ? fail("its last plan is {} old", format_duration(now() - plan->date))
                        : plan;
        }
        std::this_thread::sleep_for(100ms);
    }
}

Finding check_planner(const Site& site, const RunningConf& running) {
    if (running.value_of("SelectType") != "select/cons_tres") {
        return {Verdict::broken, "Fathom wraps select/cons_tres, which slurmctld does not use",
                change(site, "SelectType", "SelectType=select/cons_tres") + ", and restart it"};
    }
    if (!site.store) {
        return {Verdict::broken, "without the store, nothing tells whether the planner is live"};
    }
    const auto plan = await_plan(site, running.boot_time());
    if (!plan) {
        return {Verdict::broken, "the planner gives no sign of life: " + plan.error().message,
                "On the controller, install the planner, run fathomd, restart slurmctld, and look "
                "for 'fathom' in its log"};
    }
    if (!running.value_of("SLURM_VERSION").starts_with(plan->slurm_release)) {
        return {Verdict::broken,
                fmt::format("the planner was built for Slurm {}, and slurmctld is {}",
                            plan->slurm_release, running.value_of("SLURM_VERSION")),
                "Build and install Fathom again, then restart slurmctld"};
    }
    if (!plan->problem.empty()) {
        return {Verdict::broken, "the planner leaves scheduling to stock Slurm: " + plan->problem,
                "Put that right, and run scontrol reconfigure"};
    }
    return {Verdict::good,
            fmt::format("the planner is live in slurmctld {}, with mode {} and policy {}",
                        plan->slurm_release, plan->mode, plan->policy)};
}

void check_partitions(const Site& site, std::vector<Finding>& findings) {
    for (const std::string& name : site.settings.partitions) {
        if (std::ranges::none_of(site.conf.lines, [&](const ConfLine& line) {
                return line.find("PartitionName") == name;
            })) {
            findings.push_back(
                {Verdict::warning,
                 fmt::format("fathom_partitions names '{}', which slurm.conf lacks", name),
                 "Change " + site.conf.line_of("SchedulerParameters")->place});
        }
    }
}

void check_scheduler(const Site& site, const RunningConf& running, std::vector<Finding>& findings) {
    const auto has = [&](std::string_view key, std::string_view word) {
        return lowercase(running.value_of(key)).find(word) != std::string::npos;
    };
    if (running.value_of("SchedulerType") != "sched/backfill") {
        findings.push_back({Verdict::warning, "Fathom relies on Slurm's backfill scheduler",
                            change(site, "SchedulerType", "SchedulerType=sched/backfill")});
    }
    if (has("PreemptMode", "within")) {
        findings.push_back({Verdict::warning, "under PreemptMode=WITHIN Fathom changes no order"});
    }
    if (!site.conf.value_of("Licenses").empty() && !has("SchedulerParameters", "bf_licenses")) {
        findings.push_back(
            {Verdict::warning, "small license requests can starve large ones",
             change(site, "SchedulerParameters", "SchedulerParameters=bf_licenses,...")});
    }
    const bool counts_buffers = has("AccountingStorageTRES", "bb/");
    if (has("BurstBufferType", "burst_buffer/") && !counts_buffers) {
        findings.push_back({Verdict::warning, "the planner cannot see burst buffers",
                            "Add bb/lua or bb/datawarp to AccountingStorageTRES"});
    }
    if (running.value_of("SchedulerParameters") !=
        site.conf.value_of("SchedulerParameters", "(null)")) {
        findings.push_back({Verdict::warning,
                            "slurmctld has other SchedulerParameters than slurm.conf",
                            "Run scontrol reconfigure"});
    }
}

std::vector<Finding> check_select(const Site& site) {
    if (const auto finding = check_loading(site)) {
        return {*finding};
    }
    const auto running = RunningConf::ask();
    if (!running) {
        return {{Verdict::broken, running.error().message, "Start slurmctld"}};
    }
    std::vector findings{check_planner(site, *running)};
    check_partitions(site, findings);
    if (site.settings.mode != Mode::off) {
        check_scheduler(site, *running, findings);
    }
    return findings;
}

const CheckRegistration registration({"select", check_select});

} // namespace
} // namespace fathom::cli

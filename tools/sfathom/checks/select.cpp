// sfathom check: is the select plugin live in slurmctld, and does Slurm's setup let it work?
#include "common/installation.hpp"
#include "common/process.hpp"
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

// The word's value in slurmctld's SchedulerParameters.
std::optional<std::int64_t> parameter(const RunningConf& running, std::string_view name) {
    for (const std::string_view word : split(running.value_of("SchedulerParameters"), ", ")) {
        if (const auto [key, value] = split_once(word, '='); equal_ignoring_case(key, name)) {
            return parse_number<std::int64_t>(value);
        }
    }
    return std::nullopt;
}

// By name. One with no limit has the longest that there is.
Result<std::map<std::string, Seconds>> partition_limits() {
    return output_of({"scontrol", "--all", "--oneliner", "show", "partitions"})
        .map([](const std::string& text) {
            std::map<std::string, Seconds> limits;
            for (const std::string_view row : split(text, "\n")) {
                const ConfLine line = parse_conf_line("", row);
                if (const auto name = line.find("PartitionName")) {
                    limits.emplace(
                        *name,
                        parse_duration(line.find("MaxTime").value_or("")).value_or(Seconds::max()));
                }
            }
            return limits;
        });
}

// The planner leaves it to backfill to keep nodes for a blocked job, which it does only if they
// come free within its window.
void check_window(const Site& site, const RunningConf& running,
                  const std::map<std::string, Seconds>& limits, std::vector<Finding>& findings) {
    constexpr std::chrono::minutes widest = std::chrono::days(30);
    const std::chrono::minutes window(std::clamp<std::int64_t>(
        parameter(running, "bf_window").value_or(1440), 0, widest.count()));
    const auto longest =
        std::ranges::max_element(limits, {}, [](const auto& entry) { return entry.second; });
    if (longest == limits.end() || window >= std::min<Seconds>(longest->second, widest)) {
        return;
    }
    const bool is_unlimited = longest->second == Seconds::max();
    const auto wanted =
        std::chrono::ceil<std::chrono::minutes>(std::min<Seconds>(longest->second, widest));
    findings.push_back(
        {Verdict::warning,
         fmt::format("bf_window is {} minutes, but jobs in partition {} may run {}, so a large job "
                     "can starve",
                     window.count(), longest->first,
                     is_unlimited ? "for ever" : "for " + format_duration(longest->second)),
         change(site, "SchedulerParameters",
                fmt::format("SchedulerParameters=bf_window={},...", wanted.count())) +
             (is_unlimited ? ", or give the partition a MaxTime" : "")});
}

void check_partitions(const Site& site, const RunningConf& running,
                      std::vector<Finding>& findings) {
    auto limits = partition_limits();
    if (!limits) {
        findings.push_back({Verdict::warning, limits.error().message});
        return;
    }
    const auto words = split(site.conf.value_of("SchedulerParameters"), ", ");
    std::map<std::string, Seconds> managed;
    for (const std::string& name : site.settings.partitions) {
        const bool may_be_slurms =
            name.find('_') != std::string::npos && std::ranges::count(words, name) > 0;
        if (const auto known = limits->find(name); known != limits->end()) {
            managed.insert(*known);
        } else if (!may_be_slurms) {
            findings.push_back(
                {Verdict::warning,
                 fmt::format("fathom_partitions names '{}', which is no partition", name),
                 "Change " + site.conf.line_of("SchedulerParameters")->place});
        }
    }
    if (!managed.empty()) {
        std::string names;
        for (const auto& [name, limit] : managed) {
            names += (names.empty() ? "" : ", ") + name;
        }
        findings.push_back({Verdict::good, "fathom_partitions confines the planner to " + names});
    }
    if (site.settings.mode == Mode::on) {
        check_window(site, running, site.settings.partitions.empty() ? *limits : managed, findings);
    }
}

// The manual's page has that name.
void check_stray_file(const Site& site, std::vector<Finding>& findings) {
    const Path stray = site.conf.path.parent_path() / "fathom.conf";
    if (std::error_code ignored;
        std::filesystem::exists(stray, ignored) &&
        std::ranges::none_of(site.conf.lines, [&](const ConfLine& line) {
            return Path(line.place.substr(0, line.place.rfind(':'))).filename() ==
                       stray.filename() &&
                   line.starts_with("SchedulerParameters");
        })) {
        findings.push_back(
            {Verdict::warning, fmt::format("{} has no effect", stray.native()),
             fmt::format("Make its settings words of SchedulerParameters in {}, and remove it",
                         site.conf.path.native())});
    }
}

void check_scheduler(const Site& site, const RunningConf& running, std::vector<Finding>& findings) {
    const auto has = [&](std::string_view key, std::string_view word) {
        return lowercase(running.value_of(key)).find(word) != std::string::npos;
    };
    if (running.value_of("SchedulerType") != "sched/backfill") {
        findings.push_back({Verdict::warning, "Fathom relies on Slurm's backfill scheduler",
                            change(site, "SchedulerType", "SchedulerType=sched/backfill")});
    } else if (parameter(running, "bf_interval") == -1) {
        findings.push_back({Verdict::warning, "Fathom relies on Slurm's backfill scheduler",
                            "Take bf_interval=-1 out of SchedulerParameters"});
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
    check_partitions(site, *running, findings);
    if (site.settings.mode != Mode::off) {
        check_scheduler(site, *running, findings);
    }
    return findings;
}

const CheckRegistration select_check({"select", [](const Site& site) {
                                          std::vector<Finding> findings = check_select(site);
                                          check_stray_file(site, findings);
                                          return findings;
                                      }});

} // namespace
} // namespace fathom::cli

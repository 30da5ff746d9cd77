// sfathom check: is every plugin loaded, matched to this Slurm and well configured?
#include "tools/sfathom/checks/check.hpp"
#include "common/store/claim.hpp"
#include "tools/sfathom/checks/patience.hpp"

#include "tools/sfathom/command.hpp"

#include <algorithm>
#include <array>

namespace fathom::cli {
namespace {

std::vector<Check>& checks() {
    static std::vector<Check> list;
    return list;
}

void print_finding(std::string_view topic, const Finding& finding) {
    constexpr std::array labels{"ok", "unused", "warning", "BROKEN"};
    fmt::print("{:8}{:9}{}\n", labels.at(static_cast<std::size_t>(finding.verdict)), topic,
               finding.message);
    if (!finding.remedy.empty()) {
        fmt::print("{:17}{}\n", "", finding.remedy);
    }
}

Result<int> run_checks(const Arguments&) {
    auto conf = read_conf(slurm_conf_path());
    if (!conf) {
        return fail("{}; name the cluster's slurm.conf in SLURM_CONF", conf.error().message);
    }
    const auto parsed = settings_in(*conf);
    for (const std::string& problem : parsed.problems) {
        print_finding("settings", {Verdict::broken, problem,
                                   "Change " + conf->line_of("SchedulerParameters")->place});
    }
    bool broken = !parsed.problems.empty();
    if (const std::string& doubt = parsed.settings.retention_doubt; !doubt.empty()) {
        print_finding("settings", {Verdict::warning, "sfathom prune removes nothing: " + doubt,
                                   "Change " + conf->line_of("SchedulerParameters")->place});
    }
    const Status store = unless_hung(parsed.settings.store, [settings = parsed.settings] {
        return open_own_store(settings).map([](const StoreFolder&) {});
    });
    const Site site{std::move(*conf), parsed.settings, store};
    for (const Check& check : checks()) {
        for (const Finding& finding : check.run(site)) {
            print_finding(check.topic, finding);
            broken = broken || finding.verdict == Verdict::broken;
        }
    }
    return broken ? 1 : 0;
}

const Registration registration({
    .name = "check",
    .summary = "Prove that each plugin is loaded, matches this Slurm and is well configured",
    .run = run_checks,
});

} // namespace

CheckRegistration::CheckRegistration(const Check& check) {
    checks().insert(std::ranges::upper_bound(checks(), check.topic, {}, &Check::topic), check);
}

} // namespace fathom::cli

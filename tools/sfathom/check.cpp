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

std::vector<Finding> check_settings(const Site& site) {
    const ParsedSettings parsed = settings_in(site.conf);
    std::vector<Finding> findings;
    const auto add = [&](Verdict verdict, const std::string& message) {
        findings.push_back(
            {verdict, message, "Change " + site.conf.line_of("SchedulerParameters")->place});
    };
    for (const std::string& problem : parsed.problems) {
        add(Verdict::broken, problem);
    }
    if (const std::string& doubt = parsed.settings.retention_doubt; !doubt.empty()) {
        add(Verdict::warning, "sfathom prune removes nothing: " + doubt);
    }
    return findings;
}

Result<int> print_checks(const Arguments&) {
    return inspect_site().map([](const Site& site) {
        bool broken = false;
        run_checks(site, [&](std::string_view topic, std::span<const Finding> findings) {
            for (const Finding& finding : findings) {
                print_finding(topic, finding);
                broken = broken || finding.verdict == Verdict::broken;
            }
        });
        return broken ? 1 : 0;
    });
}

const Registration registration({
    .name = "check",
    .summary = "Prove that each plugin is loaded, matches this Slurm and is well configured",
    .run = print_checks,
});

} // namespace

Result<Site> inspect_site() {
    auto conf = read_conf(slurm_conf_path());
    if (!conf) {
        return fail("{}; name the cluster's slurm.conf in SLURM_CONF", conf.error().message);
    }
    const Settings settings = settings_in(*conf).settings;
    const Status store = unless_hung(settings.store, [settings] {
        return open_own_store(settings).map([](const StoreFolder&) {});
    });
    return Site{std::move(*conf), settings, store};
}

void run_checks(const Site& site,
                const std::function<void(std::string_view topic, std::span<const Finding>)>& take) {
    take("settings", check_settings(site));
    for (const Check& check : checks()) {
        take(check.topic, check.run(site));
    }
}

CheckRegistration::CheckRegistration(const Check& check) {
    checks().insert(std::ranges::upper_bound(checks(), check.topic, {}, &Check::topic), check);
}

} // namespace fathom::cli

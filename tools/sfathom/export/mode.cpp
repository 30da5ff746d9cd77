// Which mode is in force, and how many of the window's jobs Fathom really ordered.
#include "common/account.hpp"
#include "common/store/claim.hpp"
#include "common/store/query.hpp"
#include "common/text.hpp"
#include "select/live/plan_store.hpp"
#include "tools/sfathom/checks/patience.hpp"
#include "tools/sfathom/export/parts.hpp"
#include "tools/sfathom/report/site.hpp"

#include <unistd.h>

namespace fathom::snapshot {
namespace {

void count_ordered(Survey& survey, const Store& store) {
    Manifest& manifest = survey.snapshot.manifest;
    double ordered = 0;
    const auto count = [&](const JobRecord& record) {
        const JobFacts& job = record.facts;
        if (job.has_run() && job.end && job.start >= manifest.begin &&
            job.eligible < manifest.end && record.schedule && record.schedule->mode == "on") {
            ++ordered;
            manifest.on_since = std::min(manifest.on_since.value_or(*job.start), *job.start);
        }
    };
    if (report::is_admin(store) && survey.ended_jobs > 0 &&
        read_records(store, {.from = manifest.begin, .until = manifest.end}, count, report::warn)) {
        manifest.ordered = std::min(ordered / static_cast<double>(survey.ended_jobs), 1.0);
    }
}

void read_store(Survey& survey, const ParsedSettings& parsed) {
    Manifest& manifest = survey.snapshot.manifest;
    const Settings& settings = parsed.settings;
    const auto plan = cli::unless_hung(settings.store, [settings] {
        return open_own_store(settings).and_then(
            [&](const StoreFolder&) { return live::read_plan_summary(settings.store); });
    });
    if (plan) {
        count_ordered(survey, Store(settings.store));
    }
    if (plan && plan->is_current(now()) && !plan->has_stopped) {
        manifest.mode = plan->problem.empty() ? plan->mode : "off";
        manifest.problem = plan->problem;
    } else if (!cli::loads_fathom(survey.conf.value_of("PluginDir"))) {
        manifest.mode = "absent";
    } else {
        manifest.mode = name_of(settings.mode);
        manifest.problem = parsed.problems.empty() ? "" : parsed.problems.front();
        survey.add_gap("This host has not heard from the planner, so the mode is only the one that "
                       "is configured. sfathom check tells more.");
    }
}

} // namespace

void add_mode(Survey& survey) {
    ParsedSettings parsed = parse_settings(survey.conf.value_of("SchedulerParameters"));
    parsed.settings.cluster = lowercase(survey.snapshot.manifest.cluster);

    // A shared folder may squash root.
    const auto service = ::geteuid() == 0 ? find_account(parsed.settings.user) : fail("");
    const bool is_service = service && ::seteuid(service->uid) == 0;
    read_store(survey, parsed);
    if (is_service && ::seteuid(0) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot become root again");
    }
}

} // namespace fathom::snapshot

// sfathom prune: applies the retention period.
#include "common/store/prune.hpp"

#include "common/account.hpp"
#include "common/slurm_conf.hpp"
#include "common/text.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/report/site.hpp"
#include "tools/sfathom/report/times.hpp"
#include "tools/wording/wording.hpp"

#include <unistd.h>

namespace fathom::cli {
namespace {

constexpr Flag flags[] = {
    {"before", '\0', "TIME", "Remove the jobs that ended before this, such as now-90days"},
    {"dry-run", 'n', "", "Only count them"},
};

// A bare number is minutes to Slurm's time limits, months to slurmdbd's Purge settings, and days to
// most admins. Nothing is removed on a guess.
Status check_retention_has_unit() {
    return read_conf(slurm_conf_path()).and_then([](const SlurmConf& conf) -> Status {
        for (const auto word : split(conf.value_of("SchedulerParameters"), ",")) {
            const auto [name, value] = split_once(word, '=');
            if (equal_ignoring_case(trim(name), "fathom_retention") &&
                parse_number<unsigned>(trim(value))) {
                return fail("fathom_retention={0} has no unit; write {0}-0 for days, or {0}:00 for "
                            "minutes",
                            trim(value));
            }
        }
        return {};
    });
}

Result<Timestamp> cutoff(const Arguments& arguments, const Settings& settings) {
    if (const auto typed = arguments.value("before")) {
        return report::parse_time(*typed, now());
    }
    return check_retention_has_unit().map(
        [&] { return settings.retention ? now() - *settings.retention : Timestamp::min(); });
}

Result<int> run(const Arguments& arguments) {
    const auto site = report::open_site_store();
    if (!site) {
        return failure_of(site);
    }
    if (const auto owner = find_account(site->settings.user); !owner || owner->uid != ::geteuid()) {
        return fail("only root and fathom_user={} can prune the store", site->settings.user);
    }
    const auto before = cutoff(arguments, site->settings);
    if (!before) {
        return failure_of(before);
    }
    if (*before == Timestamp::min()) {
        fmt::print("Nothing to remove: fathom_retention is forever. Set it, or give --before.\n");
        return 0;
    }
    if (*before > now() + Seconds(1)) {
        return fail("{} is in the future; nothing was removed", report::format_time(*before));
    }
    const bool dry_run = arguments.has("dry-run");
    return prune(site->store, *before, dry_run, report::warn).map([&](std::size_t count) {
        fmt::print("{} {} that ended before {}.\n", dry_run ? "Would remove" : "Removed",
                   counted(count, "job"), report::format_time(*before));
        return 0;
    });
}

const Registration registration({
    .name = "prune",
    .summary = "Remove the records that are older than fathom_retention",
    .flags = flags,
    .run = run,
});

} // namespace
} // namespace fathom::cli

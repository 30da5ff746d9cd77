// sfathom prune: applies the retention period.
#include "common/store/prune.hpp"
#include "common/store/claim.hpp"

#include "tools/sfathom/command.hpp"
#include "tools/sfathom/report/site.hpp"
#include "tools/sfathom/report/times.hpp"
#include "tools/wording/wording.hpp"

#include <algorithm>

namespace fathom::cli {
namespace {

constexpr Flag flags[] = {
    {"before", '\0', "TIME", "Remove the jobs that ended before this, such as now-90days"},
    {"dry-run", 'n', "", "Only count them"},
};

Result<Timestamp> cutoff(const Arguments& arguments, const Settings& settings) {
    if (std::ranges::count(arguments.flags, "before", [](auto flag) { return flag.first; }) > 1) {
        return fail("--before is given more than once");
    }
    if (const auto typed = arguments.value("before")) {
        return report::parse_cutoff(*typed, now());
    }
    if (!settings.retention_doubt.empty()) {
        return fail("{}", settings.retention_doubt);
    }
    return settings.retention ? now() - *settings.retention : Timestamp::min();
}

Result<int> run(const Arguments& arguments) {
    const auto settings = report::become_store_owner();
    const auto folder = settings.and_then(open_own_store);
    if (!folder) {
        return failure_of(folder);
    }
    const auto before = folder->check_cluster(settings->cluster).and_then([&] {
        return cutoff(arguments, *settings);
    });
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
    return prune(folder->pinned(), *before, dry_run, folder->respelling(report::warn))
        .map_error([&](const Error& error) { return folder->respelled(error); })
        .map([&](std::size_t count) {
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

// sfathom export: saves this cluster's history and site, for a replay anywhere.
#include "common/escape.hpp"
#include "tools/sfathom/export/anonymize.hpp"
#include "tools/sfathom/export/survey.hpp"
#include "tools/sfathom/report/times.hpp"

#include <algorithm>

namespace fathom::cli {
namespace {

constexpr Flag export_flags[] = {
    snapshot::start_flag,
    snapshot::end_flag,
    {"anonymize", '\0', "", "Replace the names of users, accounts, jobs, nodes and all else"},
};

Result<int> run_export(const Arguments& arguments) {
    const Path folder = arguments.operands.front();
    auto taken = snapshot::check_vacant(folder).and_then(
        [&] { return snapshot::survey_cluster(arguments); });
    if (!taken) {
        return failure_of(taken);
    }
    const bool anonymizes = arguments.has("anonymize");
    if (anonymizes) {
        anonymize(*taken);
    }
    return save(*taken, folder).map([&] {
        const snapshot::Manifest& manifest = taken->manifest;
        fmt::print("Saved {} records of jobs from {} to {} in {}, {}.\n",
                   std::ranges::count(taken->files[snapshot::jobs_file], '\n') - 1,
                   report::format_time(manifest.begin), report::format_time(manifest.end),
                   escape_terminal(folder.native()),
                   anonymizes ? "with names replaced" : "with real names");
        for (const std::string& gap : manifest.gaps) {
            fmt::print("{}\n", gap);
        }
        return 0;
    });
}

const Registration export_registration({
    .name = "export",
    .operands = "FOLDER",
    .summary = "Save this cluster's jobs and configuration, for sfathom replay on any host",
    .flags = export_flags,
    .run = run_export,
});

} // namespace
} // namespace fathom::cli

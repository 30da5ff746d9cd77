// The jobs of the window, from sacct.
#include "common/text.hpp"
#include "tools/sfathom/export/opening_usage.hpp"
#include "tools/sfathom/replay/progress_bar.hpp"
#include "tools/sfathom/report/times.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fathom::snapshot {
namespace {

constexpr std::array<std::string_view, 15> job_columns{
    "JobID", "User", "Account",    "QOS",       "Partition",   "Reservation", "Submit", "Eligible",
    "Start", "End",  "ElapsedRaw", "Timelimit", "Constraints", "AllocTRES",   "JobName"};

// slurmdbd holds a whole answer in memory, and may have a MaxQueryTimeRange.
constexpr std::chrono::days longest_query{7};
constexpr int most_queries = 200;

Status for_each_job(Timestamp from, Timestamp until,
                    const std::function<void(const Record&)>& take) {
    return for_each_sacct_row({"-aX", "-S", spelled(from), "-E", spelled(until)}, job_columns, take)
        .map_error([](const Error& error) {
            return Error{error.message +
                         ": see the log of slurmdbd, or ask for less with -S and -E"};
        });
}

void add_job(const Survey& survey, const Record& job, std::string& table) {
    std::string reservation(job["Reservation"]);
    std::ranges::replace(reservation, ' ', '_');
    const auto max_time = survey.max_times.find(job["Partition"]);
    std::array<std::string_view, job_columns.size()> cells;
    std::ranges::transform(job.pairs, cells.begin(), [&](const Record::Pair& pair) {
        if (pair == Record::Pair("Timelimit", "Partition_Limit") &&
            max_time != survey.max_times.end()) {
            return std::string_view(max_time->second);
        }
        return pair.first == "Reservation" ? reservation : pair.second;
    });
    add_row(table, cells);
}

} // namespace

Status add_jobs(Survey& survey) {
    const Manifest& manifest = survey.snapshot.manifest;
    OpeningUsage usage(survey);
    std::string& table = survey.snapshot.files[jobs_file];
    add_row(table, job_columns);
    std::size_t started = 0;
    const auto take = [&](const Record& job) {
        const auto start = job["AllocTRES"].empty() ? std::nullopt : time_in(job["Start"]);
        const auto end = time_in(job["End"]);
        if (start) {
            // A runaway job, whose end the database missed, runs for ever there.
            const Seconds limit =
                parse_duration(job["Timelimit"]).value_or(survey.present - *start);
            usage.add(job, *start, end.value_or(std::min(*start + limit, survey.present)));
        }
        if (time_in(job["Eligible"]) < manifest.end && (!end || *end > manifest.begin)) {
            add_job(survey, job, table);
            started += start >= manifest.begin ? 1 : 0;
            survey.ended_jobs += start >= manifest.begin && end ? 1 : 0;
        }
    };

    const Timestamp first = std::max(usage.from(), Timestamp(Seconds(1)));
    const Timestamp last = std::max(usage.until(), manifest.end);
    const Seconds step = std::max<Seconds>(longest_query, (last - first) / most_queries);
    const cli::ProgressBar bar("Asking sacct");
    for (Timestamp from = first; from < last; from += step) {
        bar.show(RealSeconds(from - first) / (last - first));
        // Each query lists again the jobs that had not ended before it.
        Status asked = for_each_job(from, std::min(from + step, last), [&](const Record& job) {
            if (from == first || time_in(job["Eligible"]) >= from) {
                take(job);
            }
        });
        if (!asked) {
            return asked;
        }
    }
    if (started == 0) {
        return fail("the accounting of {} has no job that started from {} to {}: choose another "
                    "time with -S and -E",
                    manifest.cluster, report::format_time(manifest.begin),
                    report::format_time(manifest.end));
    }
    survey.snapshot.files[usage_file] = usage.table();
    return {};
}

} // namespace fathom::snapshot

// sfathom show: one job on one screen, as a page with heat maps, or as JSON.
#include "common/record/merge.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/queue/pending.hpp"
#include "tools/sfathom/queue/prospects.hpp"
#include "tools/sfathom/report/json.hpp"
#include "tools/sfathom/report/page.hpp"
#include "tools/sfathom/report/screen.hpp"
#include "tools/sfathom/report/selection.hpp"
#include "tools/sfathom/report/site.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace fathom::cli {
namespace {

using namespace report;

constexpr Flag flags[] = {
    {"html", '\0', "FILE", "Write a page with zoomable heat maps; - for the standard output"},
    {"json", '\0', "", "Print the whole record as JSON"},
    {"restarts", '\0', "N", "The run after N requeues (default: the last that started)"},
};

// Of an array or a heterogeneous job, the part that lost most. Of one part, the last run that
// started.
bool is_more_telling(const JobRecord& one, const JobRecord& other) {
    if (one.facts.key.job_id == other.facts.key.job_id) {
        const auto order = [](const JobFacts& job) { return std::pair(job.has_run(), job.submit); };
        return order(one.facts) > order(other.facts);
    }
    const auto order = [](const JobRecord& record) {
        const JobFacts& job = record.facts;
        return std::tuple(variance_of(record.steps).value_or(VarianceDigest()).lost,
                          job.start.has_value(), ~job.array_task_id, ~job.het_job_offset);
    };
    return order(one) > order(other);
}

// Slurm reuses ids. A requeue gives a run a new submit time too, but then it has restarts.
class LatestJob {
public:
    void add(JobRecord&& run) {
        const JobFacts& job = run.facts;
        submitted_ = job.key.restarts == 0 ? std::max(submitted_, job.submit) : submitted_;
        Runs& runs = by_submit_[job.submit];
        runs.parts.insert(job.key.job_id);
        runs.last_end = std::max(runs.last_end, job.end.value_or(Timestamp::max()));
        keep_better(runs.most_telling, std::move(run));
    }

    struct Runs {
        std::optional<JobRecord> most_telling;
        std::set<std::uint32_t> parts;
        Timestamp last_end;
    };

    // The components of a heterogeneous job can be submitted a second apart.
    Runs take() {
        Runs all;
        for (auto& [submit, runs] : by_submit_) {
            if (submit >= submitted_ || runs.last_end > submitted_) {
                all.parts.merge(runs.parts);
                keep_better(all.most_telling, std::move(*runs.most_telling));
            }
        }
        return all;
    }

private:
    static void keep_better(std::optional<JobRecord>& best, JobRecord&& run) {
        if (!best || is_more_telling(run, *best)) {
            best = std::move(run);
        }
    }

    Timestamp submitted_;
    std::map<Timestamp, Runs> by_submit_;
};

// Sets `is_waiting` if some part of the job is pending.
Result<JobRecord> find_record(const Store& store, const JobPattern& pattern,
                              const Arguments& arguments, bool& is_waiting) {
    Selection selection;
    selection.jobs = JobList({pattern});
    selection.query.jobs.ids = {pattern.job_id};
    const auto restarts = arguments.value("restarts");
    LatestJob runs;
    const Status read = selection.read(store, [&](JobRecord&& record) {
        if (!restarts || *restarts == std::to_string(record.facts.key.restarts)) {
            is_waiting = is_waiting || record.facts.state == "PENDING";
            runs.add(std::move(record));
        }
    });
    if (!read) {
        return failure_of(read);
    }
    LatestJob::Runs found = runs.take();
    if (!found.most_telling) {
        return fail("there is no record of job {}{}{}", arguments.operands.front(),
                    restarts ? " with that --restarts" : "", is_admin(store) ? "" : " among yours");
    }
    JobRecord& best = *found.most_telling;
    if (pattern.step_id && find_step(best, *pattern.step_id) == nullptr) {
        return fail("job {} has no step {}", job_label(best.facts), step_label(*pattern.step_id));
    }
    if (found.parts.size() > 1) {
        fmt::print(stderr, "sfathom: job {} has {} parts; this is {}, and none lost more time\n",
                   pattern.job_id, found.parts.size(), job_label(best.facts));
    }
    return load_details(store, best, warn).map([&] { return std::move(best); });
}

// Of the part of the job that is first in the queue.
std::vector<Topic> prospects_of(const Result<live::Plan>& plan, const JobPattern& pattern,
                                const JobFacts& shown) {
    if (!plan) {
        return {{"Why", {fmt::format("Only squeue can tell, since {}.", plan.error().message)}}};
    }
    const queue::Filter filter{.job_list = std::to_string(pattern.job_id),
                               .jobs = JobList({pattern})};
    const auto job = std::ranges::find_if(
        plan->jobs, [&](const live::PlannedJob& planned) { return filter.passes(planned); });
    if (job == plan->jobs.end()) {
        return {{"Why", {"The plan does not have it yet; ask again in some seconds."}}};
    }
    std::vector<Topic> topics = queue::prospects_of(*job, shown, *plan);
    if (job->id != shown.key.job_id || shown.start) {
        topics.insert(topics.begin(), Topic{"Pending", {job->caption.label}});
    }
    return topics;
}

Status write_page(const Path& path, const std::string& page) {
    if (path == "-") {
        fmt::print("{}", page);
        return {};
    }
    return open_file(path, O_CREAT | O_WRONLY | O_TRUNC, 0666)
        .and_then([&](const Descriptor& file) { return write_all(file, page, path); });
}

Result<int> run(const Arguments& arguments) {
    const auto patterns = parse_job_patterns(arguments.operands.front());
    if (!patterns || patterns->size() > 1) {
        return patterns ? fail("show takes one job; sfathom -j lists several")
                        : failure_of(patterns);
    }
    const JobPattern& pattern = patterns->front();
    const auto site = open_site_store();
    bool is_waiting = false;
    const auto record = site ? find_record(site->store, pattern, arguments, is_waiting)
                             : Result<JobRecord>(failure_of(site));
    if (!record) {
        return failure_of(record);
    }
    Story story = story_of(*record, pattern.step_id);
    const auto plan = is_waiting && !arguments.has("json")
                          ? std::optional(queue::current_plan(site->store))
                          : std::nullopt;
    // Root read the store as the service account, but asks Slurm and writes the page as itself.
    if (::seteuid(::getuid()) != 0 || ::setegid(::getgid()) != 0) {
        return fail_errno("cannot become the caller again");
    }
    if (plan) {
        std::ranges::move(prospects_of(*plan, pattern, record->facts),
                          std::back_inserter(story.closing));
    }
    if (const auto path = arguments.value("html")) {
        return write_page(*path, page_of(*record, story)).map([] { return 0; });
    }
    fmt::print("{}", arguments.has("json") ? json_of_record(*record) + "\n"
                                           : draw_story(story, Screen::of_output()));
    return 0;
}

const Registration registration({
    .name = "show",
    .operands = "JOB",
    .summary = "Explain one job: its wait, how to start it sooner, and where it lost time",
    .flags = flags,
    .run = run,
});

} // namespace
} // namespace fathom::cli

// sfathom reset: gives every pending job its stock priority back, with or without the plugin.
#include "common/process.hpp"
#include "common/text.hpp"
#include "select/live/ledger.hpp"
#include "tools/sfathom/command.hpp"
#include "tools/sfathom/report/site.hpp"
#include "tools/sfathom/running_conf.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>

namespace fathom::cli {
namespace {

// So many job ids fit in one argument.
constexpr std::size_t jobs_per_call = 1000;

struct PendingJob {
    std::set<std::uint32_t> priorities; // one for each partition
    std::string nice;
    std::uint32_t array_id = 0; // its own, if it is in no array
};

using Queue = std::map<std::uint32_t, PendingJob>;

// Held jobs are left out: Slurm computes their priority when they are released.
Result<Queue> read_queue() {
    // The caller's own filters must not hide a job.
    const auto listing = output_of({"env", "-u", "SQUEUE_USERS", "-u", "SQUEUE_PARTITION", "-u",
                                    "SQUEUE_ACCOUNT", "-u", "SQUEUE_QOS", "-u", "SQUEUE_NAMES",
                                    "-u", "SQUEUE_LICENSES", "squeue", "--noheader", "--all",
                                    "--priority", "--states=PENDING", "--format=%A %Q %y %F"});
    return listing.map([](const std::string& text) {
        Queue queue;
        for (const std::string_view line : split(text, "\n")) {
            const auto fields = split(line, " ");
            const auto id = parse_number<std::uint32_t>(fields.at(0));
            const auto priority = parse_number<std::uint32_t>(fields.at(1));
            if (id && priority.value_or(0) != 0) {
                PendingJob& job = queue[*id];
                job.priorities.insert(*priority);
                job.nice = fields.at(2);
                job.array_id = parse_number<std::uint32_t>(fields.at(3)).value_or(0);
            }
        }
        return queue;
    });
}

// A job that has started or ended since it was listed needs nothing.
Status update(std::span<const std::uint32_t> jobs, const std::string& change) {
    const auto done =
        output_of({"scontrol", "update", fmt::format("JobId={}", fmt::join(jobs, ",")), change});
    if (done) {
        return {};
    }
    const auto is_harmless = [](std::string_view line) {
        return std::ranges::any_of(
            std::array{"already finished", "no longer pending", "Invalid job id"},
            [&](const char* words) { return line.find(words) != std::string_view::npos; });
    };
    return std::ranges::all_of(split(done.error().message, "\n"), is_harmless) ? Status()
                                                                               : failure_of(done);
}

// Slurm recomputes a job's priority after any update, even one that changes nothing. An update of
// an array reaches all its tasks, so those that have ids of their own come after it.
Status recompute(const Queue& queue) {
    std::map<std::pair<bool, std::string>, std::vector<std::uint32_t>> groups;
    for (const auto& [id, job] : queue) {
        groups[{job.array_id != id, job.nice}].push_back(id);
    }
    for (const auto& [group, jobs] : groups) {
        for (std::size_t first = 0; first < jobs.size(); first += jobs_per_call) {
            const auto some =
                std::span(jobs).subspan(first, std::min(jobs_per_call, jobs.size() - first));
            if (auto done = update(some, "Nice=" + group.second); !done) {
                return done;
            }
        }
    }
    return {};
}

// priority/basic never recomputes, so the planner has written the stock priorities down.
Status restore_from_ledger(const Queue& queue, const Path& state_folder) {
    if (::access(state_folder.c_str(), W_OK) != 0) {
        return fail_errno("run this as root on the controller, for it needs {}",
                          state_folder.native());
    }
    const auto ledger = live::read_ledger(state_folder);
    if (!ledger) {
        return failure_of(ledger);
    }
    std::vector<live::SavedJob> jobs;
    for (const auto& [id, job] : queue) {
        jobs.push_back({id, job.array_id, *job.priorities.rbegin()});
    }
    for (const auto& [id, stock] : live::lifted_among(jobs, *ledger, true)) {
        if (auto done = update({&id, 1}, fmt::format("Priority={}", stock)); !done) {
            return done;
        }
    }
    return live::write_ledger(state_folder, {});
}

Result<int> run(const Arguments&) {
    const auto running = RunningConf::ask();
    const auto before = running.and_then([](const RunningConf&) { return read_queue(); });
    if (!before) {
        return fail("{}; slurmctld has to be running, with Fathom or without",
                    before.error().message);
    }
    const bool is_on =
        parse_settings(running->value_of("SchedulerParameters")).settings.mode == Mode::on &&
        loads_fathom(running->value_of("PluginDir"));
    const bool recomputes = running->value_of("PriorityType") != "priority/basic";
    const char* remedy = "set fathom_mode=advise and run scontrol reconfigure";
    if (is_on && !recomputes) {
        return fail("the planner is ordering the queue; {}, which undoes that", remedy);
    }
    const auto after =
        (recomputes ? recompute(*before)
                    : restore_from_ledger(*before, running->value_of("StateSaveLocation")))
            .and_then(read_queue);
    if (!after) {
        return failure_of(after);
    }
    const auto changed = std::ranges::count_if(*after, [&](const auto& entry) {
        const auto old = before->find(entry.first);
        return old != before->end() && old->second.priorities != entry.second.priorities;
    });
    fmt::print("{} pending jobs have their stock priority; {} of them changed.\n", after->size(),
               changed);
    if (is_on) {
        report::warn(fmt::format("the planner will order the queue again; to stop it, {}", remedy));
    }
    return 0;
}

const Registration registration({
    .name = "reset",
    .summary = "Undo every change that Fathom made to a priority, even with the plugin gone",
    .run = run,
});

} // namespace
} // namespace fathom::cli

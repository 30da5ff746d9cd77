// What the user's jobs like a pending one have needed, from sacct.
#include "tools/sfathom/queue/like_jobs.hpp"

#include "common/text.hpp"
#include "select/forecast/advice.hpp"
#include "select/job_kind.hpp"
#include "tools/sfathom/export/answers.hpp"

#include <map>

namespace fathom::queue {
namespace {

using live::Change;
using snapshot::Record;

constexpr std::chrono::days remembered{30};

constexpr std::string_view like_columns[] = {"JobIDRaw", "JobName", "Timelimit",  "ReqCPUS",
                                             "Start",    "End",     "ElapsedRaw", "State",
                                             "NNodes",   "NTasks",  "NCPUS",      "MaxRSS"};

std::uint64_t count_in(std::string_view text) {
    return std::max(parse_number<std::uint64_t>(text).value_or(1), std::uint64_t{1});
}

std::uint64_t nodes_of(const JobFacts& job) {
    return count_in(snapshot::spelled_amount_of("node", job.requested_tres));
}

// In all, in bytes.
std::uint64_t requested_memory(const JobFacts& job) {
    return parse_size(snapshot::spelled_amount_of("mem", job.requested_tres), 1U << 20U)
        .value_or(0);
}

struct LikeRun {
    std::uint64_t nodes = 1;
    std::uint64_t cpus = 1;
    bool is_measured = true;
    std::map<Timestamp, std::int64_t> changes; // of the bytes on its fullest node

    // Each task is taken to need what the largest did, for as long as its step ran.
    void add_step(const Record& step) {
        const auto start = snapshot::time_in(step["Start"]);
        const auto end = snapshot::time_in(step["End"]);
        const auto largest = parse_size(step["MaxRSS"]);
        const bool ran_out = step["State"] == "OUT_OF_MEMORY";
        // A step that is cancelled early, or loses its node, leaves no figures.
        if (!largest && !ran_out && step["State"] != "COMPLETED") {
            return;
        }
        is_measured = is_measured && largest && start && end && !ran_out;
        if (is_measured) {
            const std::uint64_t used = count_in(step["NNodes"]);
            const auto bytes = static_cast<std::int64_t>(
                *largest * ((count_in(step["NTasks"]) + used - 1) / used));
            changes[*start] += bytes;
            changes[std::max(*end, *start + Seconds(1))] -= bytes;
        }
    }

    [[nodiscard]] std::uint64_t peak() const {
        std::int64_t held = 0;
        std::int64_t most = 0;
        for (const auto& [time, change] : changes) {
            held += change;
            most = std::max(most, held);
        }
        return static_cast<std::uint64_t>(most);
    }
};

bool is_like(const Record& other, const JobFacts& job) {
    return select::kind_of(other["JobName"]) == select::kind_of(job.name) ||
           (parse_duration(other["Timelimit"]) == job.time_limit &&
            count_in(other["ReqCPUS"]) == job.cpu_count);
}

// It would have run longer on fewer CPUs. One that timed out needed who knows how much.
Seconds time_needed(const Record& other, const JobFacts& job) {
    const std::int64_t own = std::max(job.cpu_count, 1U);
    const auto cpus = static_cast<std::int64_t>(count_in(other["ReqCPUS"]));
    const Seconds needed = Seconds(count_in(other["ElapsedRaw"])) * std::max(cpus, own) / own;
    return other["State"] == "TIMEOUT" ? std::max(needed, job.time_limit.value_or(select::no_limit))
                                       : needed;
}

std::optional<MemoryNeeds> memory_of(const std::vector<LikeRun>& runs) {
    MemoryNeeds needs;
    for (const LikeRun& run : runs) {
        if (!run.is_measured) {
            return std::nullopt;
        }
        const std::uint64_t peak = run.peak();
        needs = {std::max(needs.each_node, peak),
                 std::max(needs.each_cpu, peak * run.nodes / run.cpus),
                 std::max(needs.in_all, peak * run.nodes)};
    }
    return needs.in_all > 0 ? std::optional(needs) : std::nullopt;
}

template <typename Amount>
bool spares_a_quarter(Amount given, Amount needed) {
    return given >= needed * 5 / 4;
}

} // namespace

LikeJobs like_jobs_of(const JobFacts& job) {
    LikeJobs likes;
    std::vector<LikeRun> runs;
    bool is_in_like = false;
    const auto take = [&](const Record& row) {
        if (row["JobIDRaw"].find('.') != std::string_view::npos) {
            if (is_in_like) {
                runs.back().add_step(row);
            }
            return;
        }
        is_in_like = is_like(row, job);
        if (is_in_like) {
            likes.completed += row["State"] == "COMPLETED" ? 1 : 0;
            likes.longest = std::max(likes.longest, time_needed(row, job));
            runs.push_back({count_in(row["NNodes"]), count_in(row["NCPUS"]),
                            snapshot::time_in(row["End"]).has_value()});
        }
    };
    // With times, that state chooses the jobs that were running at some time between them.
    const Status asked =
        snapshot::for_each_sacct_row({fmt::format("--user={}", job.key.uid), "--state=RUNNING",
                                      "-S", snapshot::spelled(now() - remembered), "-E", "now"},
                                     like_columns, take);
    likes.memory = memory_of(runs);
    return asked ? likes : LikeJobs();
}

// What like jobs spread over more nodes or CPUs has to fit on this job's.
std::optional<std::uint64_t> memory_needed(const LikeJobs& likes, const JobFacts& job,
                                           const live::Advice& advice) {
    if (!likes.memory || likes.completed == 0) {
        return std::nullopt;
    }
    if (advice.change == Change::memory_per_cpu) {
        return std::max(likes.memory->each_cpu, likes.memory->in_all / std::max(job.cpu_count, 1U));
    }
    const std::uint64_t nodes = advice.change == Change::nodes ? advice.amount : nodes_of(job);
    return std::max(likes.memory->each_node, likes.memory->in_all / nodes);
}

bool is_borne_out(const LikeJobs& likes, const JobFacts& job, const live::Advice& advice) {
    const auto memory = memory_needed(likes, job, advice);
    switch (advice.change) {
    case Change::partition:
        return true;
    case Change::limit:
        return (advice.until || likes.completed >= forecast::likes_for_a_limit) &&
               spares_a_quarter(Seconds(advice.amount), likes.longest);
    case Change::nodes:
        return likes.completed >= forecast::likes_for_fewer_nodes && memory &&
               spares_a_quarter(requested_memory(job) / nodes_of(job), *memory) &&
               spares_a_quarter(job.time_limit.value_or(select::no_limit),
                                likes.longest * static_cast<std::int64_t>(nodes_of(job)) /
                                    advice.amount);
    default:
        return memory &&
               spares_a_quarter(static_cast<std::uint64_t>(advice.amount) << 20U, *memory);
    }
}

} // namespace fathom::queue

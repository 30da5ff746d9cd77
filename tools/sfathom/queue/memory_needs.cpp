// How much memory the user's jobs like a pending one have needed, from sacct.
#include "tools/sfathom/queue/memory_needs.hpp"

#include "common/text.hpp"
#include "tools/sfathom/export/answers.hpp"

#include <map>

namespace fathom::queue {
namespace {

using snapshot::Record;

constexpr std::chrono::days remembered{30};

constexpr std::string_view memory_columns[] = {"JobIDRaw", "Submit", "Start", "End",   "State",
                                               "NNodes",   "NTasks", "NCPUS", "MaxRSS"};

std::uint64_t count_in(std::string_view text) {
    return std::max(parse_number<std::uint64_t>(text).value_or(1), std::uint64_t{1});
}

struct LikeRun {
    std::uint64_t cpus_each_node = 1;
    bool has_ended = false;
    bool is_known = true;
    std::map<Timestamp, std::int64_t> changes; // of the bytes on its fullest node

    // Each task is taken to need what the largest did, for as long as its step ran.
    void add_step(const Record& step) {
        const auto start = snapshot::time_in(step["Start"]);
        const auto end = snapshot::time_in(step["End"]);
        const auto largest = parse_size(step["MaxRSS"]);
        is_known = is_known && largest && start && end && step["State"] != "OUT_OF_MEMORY";
        if (is_known) {
            const std::uint64_t nodes = count_in(step["NNodes"]);
            const auto bytes = static_cast<std::int64_t>(
                *largest * ((count_in(step["NTasks"]) + nodes - 1) / nodes));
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

// By id and submit time, since a job can be like another in both ways.
using LikeRuns = std::map<std::string, LikeRun>;

Status add_likes(const JobFacts& job, std::vector<std::string> filter, LikeRuns& runs) {
    filter.insert(filter.end(), {fmt::format("--user={}", job.key.uid), "-S",
                                 snapshot::spelled(now() - remembered), "-E", "now"});
    LikeRun* run = nullptr;
    return snapshot::for_each_sacct_row(filter, memory_columns, [&](const Record& row) {
        if (row["JobIDRaw"].find('.') == std::string_view::npos) {
            run = &runs[fmt::format("{} {}", row["JobIDRaw"], row["Submit"])];
            *run = {.cpus_each_node =
                        std::max(count_in(row["NCPUS"]) / count_in(row["NNodes"]), 1UL),
                    .has_ended = snapshot::time_in(row["End"]).has_value()};
        } else if (run != nullptr) {
            run->add_step(row);
        }
    });
}

} // namespace

Result<MemoryNeeds> memory_needs_of_likes(const JobFacts& job) {
    if (job.name.find_first_of(",'\"") != std::string::npos) {
        return fail("sacct cannot look for this name");
    }
    LikeRuns runs;
    Status asked = add_likes(job, {"--name=" + job.name}, runs);
    if (asked && job.time_limit) {
        const std::string limit = format_duration(*job.time_limit);
        asked = add_likes(job,
                          {fmt::format("--ncpus={}", job.cpu_count), "--timelimit-min=" + limit,
                           "--timelimit-max=" + limit},
                          runs);
    }
    if (!asked) {
        return failure_of(asked);
    }
    MemoryNeeds needs;
    for (const auto& [key, run] : runs) {
        if (run.has_ended && !run.is_known) {
            return fail("a like job ran out of memory, or was not measured");
        }
        if (run.has_ended && !run.changes.empty()) {
            ++needs.ended;
            needs.each_node = std::max(needs.each_node, run.peak());
            needs.each_cpu = std::max(needs.each_cpu, run.peak() / run.cpus_each_node);
        }
    }
    return needs;
}

} // namespace fathom::queue

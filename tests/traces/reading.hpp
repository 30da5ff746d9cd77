// Reads a trace that a test spells out, and sums it up as text that is easy to compare.
#pragma once

#include "select/simulation/replay.hpp"
#include "select/traces/trace.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/mutate.hpp"
#include "tests/support/scratch.hpp"

namespace fathom::test {

inline select::Machine pools(std::string_view capacity) {
    select::Machine machine;
    REQUIRE(add_pools(machine, capacity));
    return machine;
}

// The old file goes first, since replacing one makes some file systems wait for the disk.
inline Path file_with(const Path& name, std::string_view text) {
    static const Scratch scratch;
    std::filesystem::remove(scratch.path() / name);
    return scratch.write(name, text);
}

inline Result<select::Trace> trace_of(std::string_view text, select::Machine machine) {
    return read_trace(file_with("trace", text), std::move(machine));
}

// For each job: "id +arrival runtime/limit user resource=amount...;". Or else the error.
inline std::string jobs_in(const Result<select::Trace>& trace) {
    if (!trace) {
        return trace.error().message;
    }
    const select::Workload& workload = trace->workload;
    std::string text;
    for (const auto& [job, runtime, name] : workload.jobs) {
        text += fmt::format("{} +{} {}/{} {}", name,
                            (job.eligible - workload.jobs.front().job.eligible).count(),
                            runtime.count(), job.limit.count(),
                            job.user == select::unknown_user ? "?" : workload.users.at(job.user));
        for (const select::Need& need : job.demand) {
            text += fmt::format(" {}={}", workload.resources.at(need.resource).name, need.amount);
        }
        text += ";";
    }
    return text;
}

inline std::string counts_in(const std::vector<select::Remark>& remarks) {
    std::string text;
    for (const select::Remark& remark : remarks) {
        text += fmt::format("{} {} @{};", remark.count, remark.what, remark.first_line);
    }
    return text;
}

// Whatever the reader accepts must be fit to replay.
inline void check_survives_mutation(const std::string& sample, const select::Machine& machine) {
    std::mt19937_64 random(sample.size());
    int accepted = 0;
    for (int round = 0; round < 800; ++round) {
        const std::string text = mutated(sample, random);
        if (const auto trace = trace_of(text, machine)) {
            INFO(text);
            REQUIRE(replay(trace->workload, *select::make_policy("easy", {}).value()));
            ++accepted;
        }
    }
    CHECK(accepted > 20);
    CHECK(accepted < 800);
}

} // namespace fathom::test

// Reads a trace that a test spells out, and sums it up as text that is easy to compare.
#pragma once

#include "select/simulation/replay.hpp"
#include "select/traces/trace.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/mutate.hpp"
#include "tests/support/scratch.hpp"

#include <fmt/format.h>

namespace fathom::test {

inline select::Site pools(const std::string& capacity) {
    return select::read_site({.capacity = capacity}).value();
}

// As a real Slurm printed it.
inline std::string sample(const Path& name) {
    return read_file(FATHOM_TESTS_DIR "/traces/dumps" / name, 1 << 20).value();
}

// The old file goes first, since replacing one makes some file systems wait for the disk.
inline Path file_with(const Path& name, std::string_view text) {
    static const Scratch scratch;
    std::filesystem::remove(scratch.path() / name);
    return scratch.write(name, text);
}

inline Result<select::Site> site_of(std::string_view conf, std::vector<std::string> settings = {}) {
    return select::read_site({file_with("slurm.conf", conf), std::move(settings)});
}

inline std::string unmodelled_in(const Result<select::Site>& site) {
    return fmt::format("{}", fmt::join(site.value().unmodelled, ";"));
}

inline Result<select::Trace> trace_of(std::string_view text, select::Site site) {
    return read_trace(file_with("trace", text), std::move(site));
}

// For each job: "id +arrival runtime/limit user resource=amount...;". Or else the error.
inline std::string jobs_in(const Result<select::Trace>& trace) {
    if (!trace) {
        return trace.error().message;
    }
    const select::Workload& workload = trace->workload;
    std::string text;
    for (const select::PastJob& past : workload.jobs) {
        const select::Job& job = past.job;
        text += fmt::format("{} +{} {}/{} {}", past.name,
                            (job.eligible - workload.jobs.front().job.eligible).count(),
                            past.runtime.count(), job.limit.count(),
                            job.user == select::unknown_user ? "?" : workload.users.at(job.user));
        for (const select::Need& need : job.demand) {
            text +=
                fmt::format(" {}={}", workload.site.resources.at(need.resource).name, need.amount);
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
inline void check_survives_mutation(const std::string& sound, const select::Site& site) {
    std::mt19937_64 random(sound.size());
    int accepted = 0;
    for (int round = 0; round < 800; ++round) {
        const std::string text = mutated(sound, random);
        if (const auto trace = trace_of(text, site)) {
            INFO(text);
            REQUIRE(simulation::replay_easy(trace->workload));
            ++accepted;
        }
    }
    CHECK(accepted > 20);
    CHECK(accepted < 800);
}

} // namespace fathom::test

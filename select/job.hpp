// A job as a live scheduler knows it: everything but how long it will run.
#pragma once

#include "common/time.hpp"
#include "select/resources.hpp"

#include <cstdint>

namespace fathom::select {

using JobId = std::uint64_t;
using UserId = std::uint32_t;

inline constexpr UserId unknown_user = UINT32_MAX;

// Stands in for a time limit of UNLIMITED.
inline constexpr Seconds no_limit = std::chrono::days(365);

struct Job {
    JobId id = 0;       // the same at every pass
    Timestamp eligible; // its age counts from here: time spent held or dependent moves it on
    Seconds limit{1};   // from 1 s to no_limit
    Demand demand;      // in all, over its nodes

    UserId user = unknown_user; // learned under this number, so it must outlast a restart
    std::uint64_t kind = 0;     // a stable hash of what else marks similar jobs (the name), or 0
    Amount size = 0;            // its CPUs, which also mark them; 0: its first need does

    // What the site has decided, such as fair share. No job may delay one of a higher tier,
    // however old it is. Within a tier, a job ranks as if it were e^handicap times as long.
    std::int32_t tier = 0;
    float handicap = 0;

    // It has found no nodes while the pools had room, so it may not start when they say so.
    bool was_misfit = false;
};

struct RunningJob {
    const Job* job = nullptr;
    Timestamp start;

    [[nodiscard]] Timestamp deadline() const { return start + job->limit; }
};

} // namespace fathom::select

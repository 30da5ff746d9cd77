// A job as a live scheduler knows it: everything but how long it will run.
#pragma once

#include "common/time.hpp"
#include "select/resources.hpp"

#include <cstdint>

namespace fathom::select {

using JobId = std::uint64_t;
using UserId = std::uint32_t;

inline constexpr UserId unknown_user = UINT32_MAX;
inline constexpr std::uint32_t any_partition = UINT32_MAX;

// Stands in for a time limit of UNLIMITED.
inline constexpr Seconds no_limit = std::chrono::days(365);

struct Job {
    JobId id = 0;       // the same at every pass, and unique among pending and running jobs
    Timestamp eligible; // its age counts from here: time spent held or dependent moves it on
    Seconds limit{1};   // from 1 s to no_limit
    Demand demand;      // in all, over its nodes; the first need tells its size

    UserId user = unknown_user; // learned under this number, so it must outlast a restart
    std::uint64_t kind = 0;     // a stable hash of what else marks similar jobs (the name), or 0

    // What the site has decided, such as fair share. A higher tier goes first, however old the
    // jobs below it are. Within a tier, a job ranks as if it were e^handicap times as long.
    std::int32_t tier = 0;
    float handicap = 0;

    // These count only where nodes are simulated.
    std::uint32_t nodes = 0;                 // the demand splits evenly over them; 0: any number
    std::uint32_t partition = any_partition; // a position in Workload::partitions
};

struct RunningJob {
    const Job* job = nullptr;
    Timestamp start;

    [[nodiscard]] Timestamp deadline() const { return start + job->limit; }
};

} // namespace fathom::select
